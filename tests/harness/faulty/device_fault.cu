#include "tests/harness/faulty/device_fault.hpp"

namespace {

__global__ void write_to(int* address) { *address = 1; }

}  // namespace

void plant_device_fault() { write_to<<<1, 1>>>(nullptr); }
