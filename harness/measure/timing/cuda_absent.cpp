// Stands in for device_clock.cpp, device_ceilings.cu and plugin/device_memory.cpp in a build without the CUDA toolkit.
#include "harness/measure/ceilings.hpp"
#include "harness/measure/plugin/device_memory.hpp"
#include "harness/measure/timing/clock.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/gpu.hpp"

namespace breakeven {

std::unique_ptr<Clock> make_device_clock() { throw InputError(gpu::select(0)); }
Ceilings measure_device_ceilings(std::size_t /*buffer_bytes*/) { throw InputError(gpu::select(0)); }

void* DeviceMemory::allocate_bytes(std::size_t /*bytes*/) { throw InputError(gpu::select(0)); }
void DeviceMemory::copy_bytes(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) const {
  throw InputError(gpu::select(0));
}
void DeviceMemory::poison_bytes(void* /*array*/, std::size_t /*bytes*/) const { throw InputError(gpu::select(0)); }

}  // namespace breakeven
