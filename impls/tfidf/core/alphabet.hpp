#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "harness/runtime/utf8.hpp"
#include "impls/tfidf/tokens.hpp"

namespace breakeven::tfidf {

BREAKEVEN_HOST_DEVICE constexpr bool is_ascii(char byte) { return (byte & 0x80) == 0; }
BREAKEVEN_HOST_DEVICE constexpr bool is_ascii_letter(char byte) { return unsigned(std::uint8_t(byte | 32) - 'a') < 26; }
BREAKEVEN_HOST_DEVICE constexpr bool is_ascii_word(char byte) {
  return is_ascii_letter(byte) || unsigned(byte - '0') < 10;
}
BREAKEVEN_HOST_DEVICE constexpr bool ends_document(char byte) { return is_ascii(byte) && !is_ascii_word(byte); }

BREAKEVEN_HOST_DEVICE constexpr unsigned utf8_bytes(char32_t code) {
  return code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
}

/// Room enough to fold a token of so many bytes, unless it is unusual. Two bytes may become three, as with Ⱥ.
BREAKEVEN_HOST_DEVICE constexpr std::size_t usual_room(std::size_t bytes) { return bytes + bytes / 2; }

/// Room enough to fold any token. One character may become six, as ㌖ becomes キロメートル.
BREAKEVEN_HOST_DEVICE constexpr std::size_t most_room(std::size_t bytes) { return 6 * bytes; }

/// What a token rule and a folding make of one character. All zeros describe a separator.
struct alignas(8) Traits {
  static constexpr std::uint8_t in_token = 1;
  /// It is a mark, which is dropped at the start of a token.
  static constexpr std::uint8_t needs_base = 2;
  /// It may merge with a character before it, as an accent does with its letter.
  static constexpr std::uint8_t composes = 4;
  /// Adding `shift` is not enough to fold it: it vanishes, grows, becomes several characters, or is an accent that
  /// composes.
  static constexpr std::uint8_t unusual = 8;

  std::int32_t shift;  ///< what to add to its code to fold it
  /// Where its folding starts in AlphabetView::parts, with accents apart from their letters. 0 if that is one
  /// character.
  std::uint16_t first_part;
  /// Marks that follow each other are sorted by this number. It is 0 for a character that never moves.
  std::uint8_t combining_class;
  std::uint8_t flags;

  BREAKEVEN_HOST_DEVICE bool has(std::uint8_t flag) const { return (flags & flag) != 0; }
};

/// Two characters, and the one that they compose to: a slot of a hash table. A free slot is all zeros.
struct alignas(16) Composition {
  /// Some 500 pairs fill an eighth of the table, so most searches end at their first slot.
  static constexpr int table_bits = 12;
  static constexpr std::uint32_t table_size = 1U << table_bits;

  char32_t first;
  char32_t second;
  char32_t composed;

  /// The slot of `table` that holds the pair, or else the free one where it would go.
  BREAKEVEN_HOST_DEVICE static std::uint32_t find(const Composition* table, char32_t first, char32_t second) {
    for (std::uint32_t slot = (first * 0x9e3779b1U + second * 0x85ebca77U) >> (32 - table_bits);; ++slot) {
      const Composition held = table[slot % table_size];
      if (held.composed == 0 || (held.first == first && held.second == second)) return slot % table_size;
    }
  }
};

/// A view of the tables for one token rule and one folding. ASCII is read without them, here and in the tuned scanners:
/// its letters and digits are in tokens, and perhaps the underscore.
struct AlphabetView {
  static constexpr std::size_t page_size = 256;
  static constexpr std::size_t page_count = 0x110000 / page_size;

  const std::uint16_t* pages;  ///< for each 256 codes, the number of their page in `traits`
  const Traits* traits;
  const char32_t* parts;  ///< lists of characters, each with a zero after it
  const Composition* compositions;
  bool has_underscore;
  /// 32 if ASCII letters fold to lower case, and else 0.
  std::uint8_t case_bit;

  BREAKEVEN_HOST_DEVICE bool has_ascii(char byte) const {
    return is_ascii_word(byte) || (has_underscore && byte == '_');
  }
  /// For a byte that the alphabet has. Digits have the bit already.
  BREAKEVEN_HOST_DEVICE char fold_ascii(char byte) const {
    return byte == '_' ? byte : static_cast<char>(byte | case_bit);
  }

  struct Character {
    char32_t folded;  ///< its code plus its shift, or 0 for a separator
    unsigned bytes;
    Traits traits;  ///< all zeros for ASCII, which needs none
  };

  BREAKEVEN_HOST_DEVICE Traits traits_of(char32_t code) const {
    return traits[pages[code / page_size] * page_size + code % page_size];
  }

  /// The character that starts at `at`. A byte that starts no well-formed sequence is a separator by itself.
  BREAKEVEN_HOST_DEVICE Character read(const char* at, const char* end) const {
    if (is_ascii(*at)) return {has_ascii(*at) ? char32_t(fold_ascii(*at)) : 0, 1, {}};
    const auto lead = static_cast<std::uint8_t>(*at);
    const unsigned bytes = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc2 || lead > 0xf4 || end - at < static_cast<std::ptrdiff_t>(bytes)) return {0, 1, {}};
    char32_t code = lead & (0x7f >> bytes);
    BREAKEVEN_ROLLED
    for (unsigned i = 1; i < bytes; ++i) {
      if (!is_continuation(at[i])) return {0, 1, {}};
      code = code << 6 | (at[i] & 0x3f);
    }
    if (code < (bytes == 4 ? 0x10000U : bytes == 3 ? 0x800U : 0x80U) || code > 0x10ffff) return {0, 1, {}};
    const Traits found = traits_of(code);
    return {found.has(Traits::in_token) ? code + found.shift : 0, bytes, found};
  }

  /// Whether the byte at `at`, in the text from `begin` to `end`, belongs to a token.
  BREAKEVEN_HOST_DEVICE bool covers(const char* begin, const char* at, const char* end) const {
    const char* lead = at;
    while (is_continuation(*lead) && lead > begin && at - lead < 3) --lead;
    const Character character = read(lead, end);
    return character.folded != 0 && lead + character.bytes > at;
  }

  BREAKEVEN_HOST_DEVICE const char* token_end(const char* at, const char* end) const {
    while (at < end) {
      const Character character = read(at, end);
      if (character.folded == 0) break;
      at += character.bytes;
    }
    return at;
  }
};

/// Hangul syllables are in no table. Each is a leading consonant, a vowel and perhaps a trailing consonant, and its
/// code follows from theirs.
namespace hangul {
inline constexpr char32_t first_leading = 0x1100;
inline constexpr char32_t first_vowel = 0x1161;
inline constexpr char32_t first_trailing = 0x11a8;
inline constexpr char32_t first_syllable = 0xac00;
inline constexpr char32_t leadings = 19;
inline constexpr char32_t vowels = 21;
inline constexpr char32_t trailings = 27;
/// A syllable without a trailing consonant is followed by those with one.
inline constexpr char32_t endings = 1 + trailings;

BREAKEVEN_HOST_DEVICE constexpr bool is_leading(char32_t code) { return code - first_leading < leadings; }
BREAKEVEN_HOST_DEVICE constexpr bool is_vowel(char32_t code) { return code - first_vowel < vowels; }
BREAKEVEN_HOST_DEVICE constexpr bool is_trailing(char32_t code) { return code - first_trailing < trailings; }
BREAKEVEN_HOST_DEVICE constexpr bool is_syllable(char32_t code) {
  return code - first_syllable < leadings * vowels * endings;
}
}  // namespace hangul

/// Owns the tables behind an AlphabetView.
struct Alphabet {
  std::vector<std::uint16_t> pages;
  std::vector<Traits> traits;
  std::vector<char32_t> parts;
  std::vector<Composition> compositions;
  bool has_underscore = false;
  std::uint8_t case_bit = 0;

  AlphabetView view() const {
    return {pages.data(), traits.data(), parts.data(), compositions.data(), has_underscore, case_bit};
  }
};

/// The tables are built from utf8proc's answers when they are first asked for, and live as long as the program.
const Alphabet& alphabet_for(TokenRule rule, Folding folding, const Characters* characters = nullptr);

}  // namespace breakeven::tfidf
