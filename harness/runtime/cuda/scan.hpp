#pragma once

#include <cstdint>

#include "harness/runtime/device_array.hpp"

namespace breakeven {

/// Enqueues a sum in place: each of the values in GPU memory becomes the sum of those before it. There must be fewer
/// than 2^31. `scratch` grows as needed.
void exclusive_sum(std::uint64_t* values, std::size_t count, DeviceArray<std::byte>& scratch, cudaStream_t stream);

}  // namespace breakeven
