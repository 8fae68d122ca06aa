// Stands in for device_clock.cpp and device_ceilings.cu in a build without the CUDA toolkit.
#include "harness/measure/ceilings.hpp"
#include "harness/measure/timing/clock.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/gpu.hpp"

namespace breakeven {

std::unique_ptr<Clock> make_device_clock() { throw InputError(gpu::select(0)); }
Ceilings measure_device_ceilings(std::size_t /*buffer_bytes*/) { throw InputError(gpu::select(0)); }

}  // namespace breakeven
