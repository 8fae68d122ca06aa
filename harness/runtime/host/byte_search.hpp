#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace breakeven {

/// Returns the position of the first byte from `at` on that is below `bound` or one of the `wanted`, or else the text's
/// size. It looks at eight bytes at a time, which beats SIMD where the byte is near. `bound` is at most 128.
template <class... Chars>
[[gnu::always_inline]] inline std::size_t find_byte(std::string_view text, std::size_t at, std::uint8_t bound,
                                                    Chars... wanted) {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  // Sets a byte's top bit if the subtraction wraps around there. The borrow may also mark a later byte, which does no
  // harm, because only the first mark counts.
  //   bytes        41 0a c3
  //   - 20 each    21 ea a2
  //   & ~bytes     20 e0 20   only 0a has the top bit
  const auto below = [](std::uint64_t bytes, std::uint8_t limit) { return (bytes - limit * each_byte) & ~bytes; };
  const auto equal = [&](std::uint64_t bytes, std::uint8_t one) { return below(bytes ^ one * each_byte, 1); };
  for (std::uint64_t eight = 0; at + sizeof(eight) <= text.size(); at += sizeof(eight)) {
    std::memcpy(&eight, &text[at], sizeof(eight));
    const std::uint64_t marks = (below(eight, bound) | ... | equal(eight, wanted)) & 0x80 * each_byte;
    if (marks != 0) return at + std::countr_zero(marks) / 8;
  }
  while (at < text.size() && ((text[at] != wanted) && ...) && static_cast<std::uint8_t>(text[at]) >= bound) ++at;
  return at;
}

}  // namespace breakeven
