#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "harness/runtime/backend.hpp"

namespace breakeven::tfidf {

BREAKEVEN_HOST_DEVICE constexpr bool is_ascii(char byte) { return (byte & 0x80) == 0; }
BREAKEVEN_HOST_DEVICE constexpr bool is_continuation(char byte) { return (byte & 0xc0) == 0x80; }
BREAKEVEN_HOST_DEVICE constexpr bool is_ascii_letter(char byte) { return unsigned(std::uint8_t(byte | 32) - 'a') < 26; }
BREAKEVEN_HOST_DEVICE constexpr bool is_ascii_word(char byte) {
  return is_ascii_letter(byte) || unsigned(byte - '0') < 10;
}
BREAKEVEN_HOST_DEVICE constexpr bool ends_document(char byte) { return is_ascii(byte) && !is_ascii_word(byte); }

/// Lower-casing turns two bytes into three at worst.
BREAKEVEN_HOST_DEVICE constexpr std::size_t lower_case_room(std::size_t bytes) { return bytes + bytes / 2; }

/// A view of which characters make up tokens (Unicode's L, M and Nd), and of their lower case.
struct Alphabet {
  static constexpr std::size_t page_size = 256;
  static constexpr std::size_t page_count = 0x110000 / page_size;
  static constexpr std::int32_t separates = INT32_MIN;

  const std::uint16_t* pages;
  /// For each character of a page, what to add for its lower case, or `separates`.
  const std::int32_t* shifts;

  struct Character {
    char32_t lower;  ///< 0 for a separator
    unsigned bytes;
  };

  /// The character that starts at `at`. A byte that starts no well-formed sequence is a separator by itself.
  BREAKEVEN_HOST_DEVICE Character read(const char* at, const char* end) const {
    if (is_ascii(*at)) return {is_ascii_word(*at) ? char32_t(*at | 32) : 0, 1};
    const auto lead = static_cast<std::uint8_t>(*at);
    const unsigned bytes = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc2 || lead > 0xf4 || end - at < static_cast<std::ptrdiff_t>(bytes)) return {0, 1};
    char32_t code = lead & (0x7f >> bytes);
    for (unsigned i = 1; i < bytes; ++i) {
      if (!is_continuation(at[i])) return {0, 1};
      code = code << 6 | (at[i] & 0x3f);
    }
    if (code < (bytes == 4 ? 0x10000U : bytes == 3 ? 0x800U : 0x80U) || code > 0x10ffff) return {0, 1};
    const std::int32_t shift = shifts[pages[code / page_size] * page_size + code % page_size];
    return {shift == separates ? 0 : code + shift, bytes};
  }

  /// Whether the byte at `at`, in the text from `begin` to `end`, belongs to a token.
  BREAKEVEN_HOST_DEVICE bool covers(const char* begin, const char* at, const char* end) const {
    const char* lead = at;
    while (is_continuation(*lead) && lead > begin && at - lead < 3) --lead;
    const Character character = read(lead, end);
    return character.lower != 0 && lead + character.bytes > at;
  }

  BREAKEVEN_HOST_DEVICE const char* token_end(const char* at, const char* end) const {
    while (at < end) {
      const Character character = read(at, end);
      if (character.lower == 0) break;
      at += character.bytes;
    }
    return at;
  }

  /// Writes the lower case of the token that starts at `at`, and returns its length. Leaves `at` after the token.
  BREAKEVEN_HOST_DEVICE std::size_t take_token(const char*& at, const char* end, char* out) const {
    std::size_t length = 0;
    while (at < end) {
      const Character character = read(at, end);
      const char32_t code = character.lower;
      if (code == 0) break;
      at += character.bytes;
      const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
      out[length++] = static_cast<char>(trailing == 0 ? code : 0xff80 >> trailing | code >> 6 * trailing);
      for (int i = trailing - 1; i >= 0; --i) out[length++] = static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
    }
    return length;
  }
};

/// The tables behind an Alphabet, built once from utf8proc's.
struct AlphabetTables {
  std::span<const std::uint16_t> pages;
  std::span<const std::int32_t> shifts;

  Alphabet view() const { return {pages.data(), shifts.data()}; }
};
const AlphabetTables& unicode();

}  // namespace breakeven::tfidf
