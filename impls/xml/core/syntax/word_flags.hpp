#pragma once

#include <cstdint>

#include "harness/runtime/backend.hpp"

/// The GPU's tests of the four bytes of a word at once. A test gives *flags*: the top bit of each byte that passes. It
/// works on the low seven bits of each byte, so that no sum carries into the next.
namespace breakeven::xml {

inline constexpr std::uint32_t each_byte = 0x01010101;
inline constexpr std::uint32_t top_bits = 0x80 * each_byte;
inline constexpr std::uint32_t low_bits = 0x7f * each_byte;

/// The bits of a byte that a test compares. Leaving some out tests for several characters at the price of one.
namespace compared {
inline constexpr std::uint8_t all = 0x7f;
/// With `<`, which is 0111100, this matches 01111.0: `<` and `>`.
inline constexpr std::uint8_t angle_brackets = 0x7d;
/// With `<`, this matches 01111..: `<`, `=`, `>` and `?`.
inline constexpr std::uint8_t less_to_question_mark = 0x7c;
/// With `"`, which is 0100010, this matches 0100.1.: both quotes, and also `#` and `&`.
inline constexpr std::uint8_t quotes = 0x7a;
}  // namespace compared

/// Sets the top bit of each byte whose compared bits differ from `byte`. The other bits of the result mean nothing.
///
///     word         3c 61 bc   tested for `<`, which is 3c
///     difference   00 5d 00
///     + 7f         7f dc 7f
BREAKEVEN_HOST_DEVICE inline std::uint32_t differs(std::uint32_t word, std::uint8_t byte,
                                                   std::uint8_t mask = compared::all) {
  const std::uint32_t difference = (word & mask * each_byte) ^ byte * each_byte;
  return difference + low_bits;
}

/// Sets the top bit of each byte whose low seven bits are at least `bound`. For 2d it adds 53: 2c gives 7f, and 2d
/// gives 80.
BREAKEVEN_HOST_DEVICE inline std::uint32_t reaches(std::uint32_t word, std::uint8_t bound) {
  return (word & low_bits) + (0x80 - bound) * each_byte;
}

/// Flags the ASCII bytes of `word` whose top bit in `failed` is clear.
///
///     word     3c 61 bc
///     failed   7f dc 7f
///     flags    80 00 00
BREAKEVEN_HOST_DEVICE inline std::uint32_t ascii_unless(std::uint32_t failed, std::uint32_t word) {
  return ~(failed | word) & top_bits;
}

BREAKEVEN_HOST_DEVICE inline std::uint32_t equal_flags(std::uint32_t word, std::uint8_t byte,
                                                       std::uint8_t mask = compared::all) {
  return ascii_unless(differs(word, byte, mask), word);
}

/// Flags the quote and `<`.
BREAKEVEN_HOST_DEVICE inline std::uint32_t value_end_flags(std::uint32_t word, std::uint8_t quote,
                                                           std::uint8_t mask = compared::all) {
  return ascii_unless(differs(word, quote, mask) & differs(word, '<'), word);
}

/// Flags the bytes for which ends_name holds.
BREAKEVEN_HOST_DEVICE inline std::uint32_t name_end_flags(std::uint32_t word) {
  return ascii_unless(reaches(word, '-') & differs(word, '/') & differs(word, '<', compared::less_to_question_mark),
                      word);
}

/// Flags control characters other than LF, and bytes beyond ASCII.
BREAKEVEN_HOST_DEVICE inline std::uint32_t unprintable_flags(std::uint32_t word) {
  // This is reaches(word, ' '), written out, because nvcc then folds the complement into the sum.
  const std::uint32_t from_space = (word & low_bits) + (0x80 - ' ') * each_byte;
  return ((~from_space & differs(word, '\n')) | word) & top_bits;
}

/// Flags the bytes that may start a reference, a section or `]]>`.
BREAKEVEN_HOST_DEVICE inline std::uint32_t markup_flags(std::uint32_t word) {
  return equal_flags(word, '&') | equal_flags(word, '<') | equal_flags(word, ']');
}

}  // namespace breakeven::xml
