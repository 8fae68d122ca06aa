#pragma once

#include "harness/runtime/host/byte_search.hpp"

namespace breakeven::xml {

/// Returns the position of the first control character or `wanted` byte from `at` on, or else the text's size.
template <char... wanted>
std::size_t find_special(std::string_view text, std::size_t at) {
  return find_byte(text, at, ' ', wanted...);
}

}  // namespace breakeven::xml
