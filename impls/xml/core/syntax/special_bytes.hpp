#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace breakeven::xml {

/// Returns the position of the first `one`, `other` or control character from `at` on, or else the text's size.
inline std::size_t find_special(std::string_view text, std::size_t at, char one, char other) {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  // Sets a byte's top bit if the subtraction wraps around there. The borrow may also mark a later byte, which does no
  // harm, because the last loop finds the exact place.
  //   bytes        41 0a c3
  //   - 20 each    21 ea a2
  //   & ~bytes     20 e0 20   only 0a has the top bit
  const auto below = [](std::uint64_t bytes, std::uint8_t bound) { return (bytes - bound * each_byte) & ~bytes; };
  const auto equal = [&](std::uint64_t bytes, char wanted) { return below(bytes ^ wanted * each_byte, 1); };
  for (std::uint64_t eight = 0; at + sizeof(eight) <= text.size(); at += sizeof(eight)) {
    std::memcpy(&eight, &text[at], sizeof(eight));
    const std::uint64_t flags = below(eight, ' ') | equal(eight, one) | equal(eight, other);
    if ((flags & 0x80 * each_byte) != 0) break;
  }
  while (at < text.size() && text[at] != one && text[at] != other && static_cast<std::uint8_t>(text[at]) >= ' ') ++at;
  return at;
}

}  // namespace breakeven::xml
