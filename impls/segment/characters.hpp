#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "harness/runtime/backend.hpp"

namespace breakeven::segment {

/// The code points below this are the basic plane.
inline constexpr std::uint32_t plane_size = 0x10000;
inline constexpr std::size_t most_character_bytes = 4;

BREAKEVEN_HOST_DEVICE constexpr bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

/// The character whose UTF-8 starts at the lowest of these four bytes. Any bytes give at most 21 bits.
BREAKEVEN_HOST_DEVICE constexpr std::uint32_t decode(std::uint32_t bytes) {
  const std::uint32_t lead = bytes & 0xff;
  const std::uint32_t three = (bytes << 12 & 0x1f000) | (bytes >> 2 & 0xfc0) | (bytes >> 16 & 0x3f);
  if (lead - 0xe0 < 0x10) return three;
  if (lead < 0x80) return lead;
  return lead < 0xe0 ? three >> 6 : (three & 0x7fff) << 6 | (bytes >> 24 & 0x3f);
}

/// Steps through UTF-8. Past the end it reads spaces.
struct Cursor {
  const char* text;
  std::size_t size;
  std::size_t at;

  BREAKEVEN_HOST_DEVICE std::uint32_t next() {
    if (at >= size) return ' ';
    std::uint32_t bytes = static_cast<std::uint8_t>(text[at++]);
    for (unsigned shift = 8; shift < 32 && at < size && !starts_character(text[at]); shift += 8) {
      bytes |= std::uint32_t{static_cast<std::uint8_t>(text[at++])} << shift;
    }
    return decode(bytes);
  }
};

/// Unicode's White_Space, and the byte order mark, which joining files leaves in the middle of a text.
BREAKEVEN_HOST_DEVICE constexpr bool is_space(std::uint32_t c) {
  if (c > 0x3000) return c == 0xfeff;
  return c == ' ' || c - 9 < 5 || c == 0x85 || c == 0xa0 || c == 0x1680 || c - 0x2000 < 11 || c - 0x2028 < 2 ||
         c == 0x202f || c == 0x205f || c == 0x3000;
}

/// A-Za-z0-9 and their full-width forms.
BREAKEVEN_HOST_DEVICE constexpr bool is_alphanumeric(std::uint32_t c) {
  constexpr std::uint32_t full_width_offset = 0xfee0;
  if (c > 0xff00) c -= full_width_offset;
  return c - '0' < 10 || (c | 32) - 'a' < 26;
}

inline void append_utf8(std::string& text, std::uint32_t c) {
  if (c < 0x80) return text.push_back(static_cast<char>(c));
  int more = c < 0x800 ? 1 : c < plane_size ? 2 : 3;
  text.push_back(static_cast<char>(0xff80 >> more | c >> 6 * more));
  while (more-- > 0) text.push_back(static_cast<char>(0x80 | (c >> 6 * more & 0x3f)));
}

}  // namespace breakeven::segment
