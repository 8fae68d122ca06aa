#pragma once

#include "impls/xml/core/checks/attributes.hpp"
#include "impls/xml/core/syntax/grammar.hpp"

/// The full check as the GPU does it: each byte is judged by itself, so all can be judged at once.
namespace breakeven::xml {

/// Reads [begin, size) of a text, and finds a `<` on either side of that.
struct BoundedReader {
  using Index = std::uint64_t;
  const char* text;
  Index begin;
  Index size;

  BREAKEVEN_HOST_DEVICE std::uint8_t byte(Index at) const { return at - begin < size - begin ? text[at] : '<'; }
};

/// A byte is doubtful if the verdict depends on whether a section or a value holds it.
enum class Verdict { well_formed, flawed, doubtful };

/// Judges a byte without knowing where sections lie. Printable ASCII other than `&`, `<` and `]` is well-formed.
BREAKEVEN_HOST_DEVICE inline Verdict judge_byte(const BoundedReader& reader, std::uint64_t at,
                                                bool keeps_unknown_entities) {
  const std::uint8_t byte = reader.byte(at);
  if (byte == '&')
    return is_well_formed_reference(reader, at, keeps_unknown_entities) ? Verdict::well_formed : Verdict::doubtful;
  if (byte == '<') return may_open_section(reader.byte(at + 1)) ? Verdict::doubtful : Verdict::well_formed;
  if (byte == ']') return matches_at(reader, at + 1, "]>") ? Verdict::doubtful : Verdict::well_formed;
  // A lead byte answers for all the continuation bytes that follow it, so only one that follows ASCII is left.
  if (is_continuation(byte)) return reader.byte(at - 1) < 0x80 ? Verdict::flawed : Verdict::well_formed;
  const Character character = read_character(reader, at);
  const bool is_well_formed = is_character(character.code) && !is_continuation(reader.byte(at + character.size));
  return is_well_formed ? Verdict::well_formed : Verdict::flawed;
}

/// Judges the bytes that judge_byte cannot, once it is known where sections lie. Only `&`, `<`, `]` and `-` can fail.
struct DoubtChecker {
  BoundedReader reader;
  /// Where the reader's position 0 lies in the document.
  std::uint64_t offset;
  bool keeps_unknown_entities;
  const Attribute* attributes;
  std::size_t attribute_count;

  /// `inside` is the state before the byte, as transition_at has it: a section starts at its `<`.
  BREAKEVEN_HOST_DEVICE bool is_well_formed(std::uint64_t at, Inside inside) const {
    if (inside == Inside::comment) return is_well_formed_in_comment(at);
    if (inside != Inside::content) return true;
    if (reader.byte(at) == '&') return is_well_formed_reference(reader, at, keeps_unknown_entities);
    if (matches_at(reader, at, "<?")) return has_legal_target(reader, at);
    return !matches_at(reader, at, "]]>") || lies_in_value(offset + at, attributes, attribute_count);
  }

 private:
  /// The hyphens of `<!--` are judged at its `<`, where the state tells the comment's own opener from a later one.
  BREAKEVEN_HOST_DEVICE bool is_well_formed_in_comment(std::uint64_t at) const {
    if (matches_at(reader, at, "<!--")) return reader.byte(at + 4) == '>';
    if (!matches_at(reader, at, "--") || reader.byte(at + 2) == '>') return true;
    return follows(at, "<!", 2) || follows(at, "<!-", 3);
  }

  BREAKEVEN_HOST_DEVICE bool follows(std::uint64_t at, const char* word, unsigned size) const {
    return at >= reader.begin + size && matches_at(reader, at - size, word);
  }
};

/// Whether an element's names are well-formed, and no two of its attributes have the same. `attributes` are its own.
BREAKEVEN_HOST_DEVICE inline bool is_well_formed_tag(const BoundedReader& reader, const DuplicateFinder& finder,
                                                     const Element& element, const Attribute* attributes,
                                                     std::uint32_t* slots) {
  const auto is_name = [&](std::uint64_t name, std::uint32_t size) {
    const std::uint64_t at = name - finder.offset;
    return strict_name_end(reader, at) == at + size;
  };
  bool is_well_formed = is_name(element.offset + 1, element.name_size);
  for (std::uint32_t i = 0; i < element.attribute_count; ++i)
    is_well_formed &= is_name(attributes[i].name, attributes[i].name_size);
  return is_well_formed && !finder.has_duplicate(attributes, element.attribute_count, slots);
}

}  // namespace breakeven::xml
