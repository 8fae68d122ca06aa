#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "harness/runtime/utf8.hpp"

/// How segmentation reads characters: UTF-8, white space, and runs of letters and digits. Nothing here validates.
namespace breakeven::segment {

/// The code points below this are Unicode's basic plane.
inline constexpr std::uint32_t plane_size = 0x10000;
inline constexpr std::size_t most_character_bytes = 4;

/// Returns the code point whose UTF-8 starts at the lowest of these four bytes. Invalid bytes give at most 21 bits.
BREAKEVEN_HOST_DEVICE constexpr std::uint32_t decode(std::uint32_t bytes) {
  const std::uint32_t lead = bytes & 0xff;
  // Chinese has three bytes a character, so that case comes first: 中 is 1110'0100 10'111000 10'101101, and its code is
  // 0100 111000 101101. The codes of two and of four bytes are this one with six bits fewer, or six more.
  const std::uint32_t three = (bytes << 12 & 0x1f000) | (bytes >> 2 & 0xfc0) | (bytes >> 16 & 0x3f);
  if (lead - 0xe0 < 0x10) return three;
  if (lead < 0x80) return lead;
  return lead < 0xe0 ? three >> 6 : (three & 0x7fff) << 6 | (bytes >> 24 & 0x3f);
}

/// A place in a view of UTF-8. next() returns the character there and steps over it; past the end it returns spaces.
struct Cursor {
  const char* text;
  std::size_t size;
  std::size_t at;

  BREAKEVEN_HOST_DEVICE std::uint32_t next() {
    if (at >= size) return ' ';
    std::uint32_t bytes = static_cast<std::uint8_t>(text[at++]);
    for (unsigned shift = 8; shift < 32 && at < size && is_continuation(text[at]); shift += 8) {
      bytes |= std::uint32_t{static_cast<std::uint8_t>(text[at++])} << shift;
    }
    return decode(bytes);
  }
};

/// Whether a character separates words and is dropped. That is Unicode's White_Space, and the invisible characters that
/// only steer the layout: the zero-width space, the word joiner, the byte order mark, the soft hyphen and the marks of
/// direction. U+200C, U+200D and the variation selectors change how their neighbours look, so words may hold them.
BREAKEVEN_HOST_DEVICE constexpr bool is_space(std::uint32_t c) {
  const auto within = [c](std::uint32_t low, std::uint32_t high) { return c - low <= high - low; };
  if (c >= 0x3000) return c == 0x3000 || c == 0xfeff;
  if (c < 0x85) return c == ' ' || within('\t', '\r');
  if (c < 0x2000) return c == 0x85 || c == 0xa0 || c == 0xad || c == 0x61c || c == 0x1680 || c == 0x180e;
  return c <= 0x200b || within(0x200e, 0x200f) || within(0x2028, 0x202f) || within(0x205f, 0x2064) ||
         within(0x2066, 0x206f);
}

/// The part that a character can play in a run, which is a word of letters and digits that no dictionary lists, such as
/// `GPU2` or `23.4%`. The lowest bit is set for the two kinds that can start a run.
enum class RunKind : std::uint8_t { none = 0, letter = 1, digit = 3, point = 2, percent = 4 };

/// Knows A-Za-z, 0-9, the full stop and the percent sign, with their full-width forms, and the per mille sign.
BREAKEVEN_HOST_DEVICE constexpr RunKind run_kind(std::uint32_t c) {
  constexpr std::uint32_t full_width_offset = 0xfee0;
  constexpr std::uint32_t lower_case_bit = 0x20;
  if (c == U'‰') return RunKind::percent;
  if (c >= U'！' && c <= U'～') c -= full_width_offset;
  if (c - '0' < 10) return RunKind::digit;
  if ((c | lower_case_bit) - 'a' < 26) return RunKind::letter;
  if (c == '.') return RunKind::point;
  return c == '%' ? RunKind::percent : RunKind::none;
}

BREAKEVEN_HOST_DEVICE constexpr bool is_alphanumeric(RunKind kind) { return (static_cast<unsigned>(kind) & 1) != 0; }

/// Whether a run that holds a character of the kind `own` also takes the next character. It takes letters and digits, a
/// point between two digits, and a percent sign after a digit, which ends it. `after_next()` gives the kind of the
/// character after the next. The rule never looks back, so one bit of state carries a run across any border.
template <class AfterNext>
BREAKEVEN_HOST_DEVICE constexpr bool run_goes_on(RunKind own, RunKind next, const AfterNext& after_next) {
  if (next == RunKind::none) return false;
  if (is_alphanumeric(own) && is_alphanumeric(next)) return true;
  if (own == RunKind::point) return next == RunKind::digit;
  if (own != RunKind::digit) return false;
  return next == RunKind::percent || (next == RunKind::point && after_next() == RunKind::digit);
}

/// Appends the code point `c` to `text`, as UTF-8.
inline void append_utf8(std::string& text, std::uint32_t c) {
  if (c < 0x80) return text.push_back(static_cast<char>(c));
  int more = c < 0x800 ? 1 : c < plane_size ? 2 : 3;
  // The first byte has a leading one for each byte: with two more to come, 0xff80 >> 2 ends in 1110 0000.
  text.push_back(static_cast<char>(0xff80 >> more | c >> 6 * more));
  while (more-- > 0) text.push_back(static_cast<char>(0x80 | (c >> 6 * more & 0x3f)));
}

}  // namespace breakeven::segment
