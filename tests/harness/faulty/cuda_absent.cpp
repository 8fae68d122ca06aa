#include <stdexcept>

#include "tests/harness/faulty/device_fault.hpp"

void plant_device_fault() { throw std::logic_error("a cuda case ran in a build without CUDA"); }
