#pragma once

#include "harness/runtime/device_array.hpp"

namespace breakeven {

/// Runs one of CUB's device-wide algorithms as `call(memory, bytes)`. Without memory, such a call only says how much it
/// needs, so it is made twice. `scratch` grows as needed.
template <class Call>
void with_scratch(DeviceArray<std::byte>& scratch, const char* doing, const Call& call) {
  std::size_t bytes = 0;
  check_cuda(call(nullptr, bytes), doing);
  check_cuda(call(scratch.reserve(bytes + 1), bytes), doing);
}

}  // namespace breakeven
