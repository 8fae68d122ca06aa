#pragma once

#include <cstdint>

#include "harness/runtime/backend.hpp"

namespace breakeven {

/// Returns whether a byte of UTF-8 continues a character, as 10xxxxxx does. Any other byte starts one.
BREAKEVEN_HOST_DEVICE constexpr bool is_continuation(std::uint8_t byte) { return (byte & 0xc0) == 0x80; }

}  // namespace breakeven
