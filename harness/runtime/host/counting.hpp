#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace breakeven {

/// For how many places in [first, end) `counts(place)` holds. It adds up in bytes, which the compiler turns into SIMD.
template <class Counts>
std::uint64_t count_places(std::size_t first, std::size_t end, const Counts& counts) {
  constexpr std::size_t most_in_a_byte = 240;
  std::uint64_t total = 0;
  for (std::size_t at = first; at < end; at += most_in_a_byte) {
    std::uint8_t some = 0;
    for (std::size_t i = at; i < std::min(end, at + most_in_a_byte); ++i) some += counts(i);
    total += some;
  }
  return total;
}

}  // namespace breakeven
