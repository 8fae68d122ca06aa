#pragma once

#include "harness/runtime/utf8.hpp"
#include "impls/xml/core/syntax/sections.hpp"
#include "impls/xml/core/syntax/tag.hpp"

/// The characters, names and references of XML 1.0, fifth edition, for every backend. Numbers in brackets are those of
/// the specification's productions.
namespace breakeven::xml {

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

/// The most bytes from a `&` to its `;`. Streaming text is never cut within a reference, so this bounds what is held.
inline constexpr unsigned longest_reference = 64 << 10;

inline constexpr std::uint32_t last_code_point = 0x10ffff;

BREAKEVEN_HOST_DEVICE constexpr bool is_within(std::uint32_t code, std::uint32_t first, std::uint32_t last) {
  return code - first <= last - first;
}

BREAKEVEN_HOST_DEVICE constexpr bool is_digit(std::uint32_t code) { return is_within(code, '0', '9'); }

/// Lowers an ASCII letter: 'A' is 0x41 and 'a' is 0x61. It changes other characters too, but never into a letter.
BREAKEVEN_HOST_DEVICE constexpr std::uint32_t lower_case(std::uint32_t code) { return code | 0x20; }
BREAKEVEN_HOST_DEVICE constexpr bool is_letter(std::uint32_t code) { return is_within(lower_case(code), 'a', 'z'); }

/// Char [2].
BREAKEVEN_HOST_DEVICE constexpr bool is_character(std::uint32_t code) {
  if (code < ' ') return is_space(code);
  return code < 0xd800 || is_within(code, 0xe000, 0xfffd) || is_within(code, 0x10000, last_code_point);
}

/// NameStartChar [4].
BREAKEVEN_HOST_DEVICE constexpr bool is_name_start(std::uint32_t code) {
  if (code < 0xc0) return is_letter(code) || code == '_' || code == ':';
  if (code < 0x2000) return code != 0xd7 && code != 0xf7 && code != 0x37e && !is_within(code, 0x300, 0x36f);
  return is_within(code, 0x3001, 0xd7ff) || is_within(code, 0x200c, 0x200d) || is_within(code, 0x2070, 0x218f) ||
         is_within(code, 0x2c00, 0x2fef) || is_within(code, 0xf900, 0xfdcf) || is_within(code, 0xfdf0, 0xfffd) ||
         is_within(code, 0x10000, 0xeffff);
}

/// NameChar [4a].
BREAKEVEN_HOST_DEVICE constexpr bool is_name_character(std::uint32_t code) {
  return is_name_start(code) || is_digit(code) || code == '-' || code == '.' || code == 0xb7 ||
         is_within(code, 0x300, 0x36f) || is_within(code, 0x203f, 0x2040);
}

struct Character {
  /// The code of bytes that are not UTF-8.
  static constexpr std::uint32_t invalid = ~0U;

  std::uint32_t code;
  /// In bytes. If a continuation byte is missing, it counts the bytes before that. For any other flaw it is zero.
  unsigned size;
};

/// Decodes UTF-8.
template <class Reader>
BREAKEVEN_HOST_DEVICE Character read_character(const Reader& reader, typename Reader::Index at) {
  const std::uint8_t lead = reader.byte(at);
  if (lead < 0x80) return {lead, 1};
  if (!is_within(lead, 0xc2, 0xf4)) return {Character::invalid, 0};
  const unsigned size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  // The lead gives the bits after its run of ones, and each later byte six: 110|00011 10|101001 is 00011 101001, U+E9.
  std::uint32_t code = lead & (0x7f >> size);
  for (unsigned i = 1; i < size; ++i) {
    const std::uint8_t byte = reader.byte(at + i);
    if (!is_continuation(byte)) return {Character::invalid, i};
    code = code << 6 | (byte & 0x3f);
  }
  const bool is_overlong = (size == 3 && code < 0x800) || (size == 4 && code < 0x10000);
  const bool is_surrogate = is_within(code, 0xd800, 0xdfff);
  if (is_overlong || is_surrogate || code > last_code_point) return {Character::invalid, 0};
  return {code, size};
}

inline constexpr std::uint64_t no_limit = ~std::uint64_t{0};

/// Where the run of name characters at `at` ends: an Nmtoken [7]. It reads none that starts at or after `limit`.
template <class Reader>
BREAKEVEN_HOST_DEVICE std::uint64_t token_end(const Reader& reader, std::uint64_t at, std::uint64_t limit = no_limit) {
  while (at < limit) {
    const Character character = read_character(reader, at);
    if (!is_name_character(character.code)) break;
    at += character.size;
  }
  return at;
}

/// Where the Name [5] at `at` ends, which is `at` if none starts there.
template <class Reader>
BREAKEVEN_HOST_DEVICE std::uint64_t strict_name_end(const Reader& reader, std::uint64_t at,
                                                    std::uint64_t limit = no_limit) {
  const Character first = read_character(reader, at);
  return is_name_start(first.code) ? token_end(reader, at + first.size, limit) : at;
}

/// Reference [67].
struct Reference {
  enum class Kind : std::uint8_t {
    /// A number, or one of the five predefined entities.
    character,
    /// Any other name.
    entity,
    /// A number that is no character of XML.
    no_character,
    malformed,
    too_long
  };

  Kind kind;
  /// Past the `;`, or at the flaw.
  std::uint64_t end;
  /// The code point, if it is a character.
  std::uint32_t code = 0;
};

/// What the `;`-ended name at `at` stands for if it is `lt`, `gt`, `amp`, `quot` or `apos`, and otherwise zero.
template <class Reader>
BREAKEVEN_HOST_DEVICE char predefined_entity(const Reader& reader, std::uint64_t at) {
  return matches_at(reader, at, "lt;")     ? '<'
         : matches_at(reader, at, "gt;")   ? '>'
         : matches_at(reader, at, "amp;")  ? '&'
         : matches_at(reader, at, "quot;") ? '"'
         : matches_at(reader, at, "apos;") ? '\''
                                           : '\0';
}

/// Reads the reference whose `&` is at `start`.
template <class Reader>
BREAKEVEN_HOST_DEVICE Reference read_reference(const Reader& reader, std::uint64_t start) {
  if (const char character = predefined_entity(reader, start + 1); character != '\0') {
    const unsigned size = character == '<' || character == '>' ? 4 : character == '&' ? 5 : 6;
    return {Reference::Kind::character, start + size, static_cast<std::uint32_t>(character)};
  }
  const std::uint64_t limit = start + longest_reference;
  const bool is_number = reader.byte(start + 1) == '#';
  const bool is_hexadecimal = is_number && reader.byte(start + 2) == 'x';
  const std::uint64_t first = start + 1 + is_number + is_hexadecimal;
  std::uint64_t at = is_number ? first : strict_name_end(reader, first, limit);
  std::uint32_t code = 0;
  for (; is_number && at < limit; ++at) {
    const std::uint8_t byte = reader.byte(at);
    if (!is_digit(byte) && !(is_hexadecimal && is_within(lower_case(byte), 'a', 'f'))) break;
    const unsigned digit = is_digit(byte) ? byte - '0' : lower_case(byte) - 'a' + 10;
    // A number that is too large already stays so, and cannot wrap around.
    if (code <= last_code_point) code = code * (is_hexadecimal ? 16 : 10) + digit;
  }
  if (at >= limit) return {Reference::Kind::too_long, start};
  if (at == first || reader.byte(at) != ';') return {Reference::Kind::malformed, at};
  if (!is_number) return {Reference::Kind::entity, at + 1};
  return {is_character(code) ? Reference::Kind::character : Reference::Kind::no_character, at + 1, code};
}

template <class Reader>
BREAKEVEN_HOST_DEVICE bool is_well_formed_reference(const Reader& reader, std::uint64_t start,
                                                    bool keeps_unknown_entities) {
  const Reference::Kind kind = read_reference(reader, start).kind;
  return kind == Reference::Kind::character || (kind == Reference::Kind::entity && keeps_unknown_entities);
}

/// Whether the name in [name, end) is `xml`, in any case of letters.
template <class Reader>
BREAKEVEN_HOST_DEVICE bool is_reserved_target(const Reader& reader, std::uint64_t name, std::uint64_t end) {
  return end == name + 3 && lower_case(reader.byte(name)) == 'x' && lower_case(reader.byte(name + 1)) == 'm' &&
         lower_case(reader.byte(name + 2)) == 'l';
}

/// Whether the processing instruction whose `<` is at `start` begins with a PITarget [17].
template <class Reader>
BREAKEVEN_HOST_DEVICE bool has_legal_target(const Reader& reader, std::uint64_t start) {
  const std::uint64_t name = start + 2;
  const std::uint64_t end = strict_name_end(reader, name);
  return end > name && !is_reserved_target(reader, name, end) &&
         (is_space(reader.byte(end)) || matches_at(reader, end, "?>"));
}

}  // namespace breakeven::xml
