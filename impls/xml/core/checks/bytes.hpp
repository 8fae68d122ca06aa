#pragma once

#include "impls/xml/core/checks/attributes.hpp"
#include "impls/xml/core/syntax/grammar.hpp"

/// The full check as the GPU does it: a verdict on one byte, which needs no verdict on any other.
namespace breakeven::xml {

/// Reads [begin, size) of a text, and finds a `<` on either side of that.
struct BoundedReader {
  using Index = std::uint64_t;
  const char* text;
  Index begin;
  Index size;

  BREAKEVEN_HOST_DEVICE std::uint8_t byte(Index at) const { return at - begin < size - begin ? text[at] : '<'; }
};

enum class Verdict { sound, flawed, doubtful };

/// The verdict of one who does not know where sections lie. Printable ASCII other than `&`, `<` and `]` is sound.
BREAKEVEN_HOST_DEVICE inline Verdict judge_byte(const BoundedReader& reader, std::uint64_t at,
                                                bool keeps_unknown_entities) {
  const std::uint8_t byte = reader.byte(at);
  if (byte == '&') return is_sound_reference(reader, at, keeps_unknown_entities) ? Verdict::sound : Verdict::doubtful;
  if (byte == '<') return may_open_section(reader.byte(at + 1)) ? Verdict::doubtful : Verdict::sound;
  if (byte == ']') return reads(reader, at + 1, "]>") ? Verdict::doubtful : Verdict::sound;
  // A lead byte answers for all the continuation bytes that follow it, so only one that follows ASCII is left.
  if (is_continuation(byte)) return reader.byte(at - 1) < 0x80 ? Verdict::flawed : Verdict::sound;
  const Character character = read_character(reader, at);
  const bool is_sound = is_character(character.code) && !is_continuation(reader.byte(at + character.size));
  return is_sound ? Verdict::sound : Verdict::flawed;
}

/// Settles what judge_byte leaves open. Only `&`, `<`, `]` and `-` can be flawed.
struct DoubtSettler {
  BoundedReader reader;
  /// Of the reader's position 0, in the document.
  std::uint64_t offset;
  bool keeps_unknown_entities;
  const Attribute* attributes;
  std::size_t attribute_count;

  /// `inside` is the state before the byte, as crossing_at has it: a section starts at its `<`.
  BREAKEVEN_HOST_DEVICE bool is_sound(std::uint64_t at, Inside inside) const {
    if (inside == Inside::comment) return is_sound_in_comment(at);
    if (inside != Inside::content) return true;
    if (reader.byte(at) == '&') return is_sound_reference(reader, at, keeps_unknown_entities);
    if (reads(reader, at, "<?")) return has_sound_target(reader, at);
    return !reads(reader, at, "]]>") || lies_in_value(offset + at, attributes, attribute_count);
  }

 private:
  /// The hyphens of `<!--` are judged at its `<`, where the state tells the comment's own opener from a later one.
  BREAKEVEN_HOST_DEVICE bool is_sound_in_comment(std::uint64_t at) const {
    if (reads(reader, at, "<!--")) return reader.byte(at + 4) == '>';
    if (!reads(reader, at, "--") || reader.byte(at + 2) == '>') return true;
    return follows(at, "<!", 2) || follows(at, "<!-", 3);
  }

  BREAKEVEN_HOST_DEVICE bool follows(std::uint64_t at, const char* word, unsigned size) const {
    return at >= reader.begin + size && reads(reader, at - size, word);
  }
};

/// Whether an element's names are sound, and no two of its attributes have the same. `attributes` are its own.
BREAKEVEN_HOST_DEVICE inline bool is_sound_tag(const BoundedReader& reader, const DuplicateFinder& finder,
                                               const Element& element, const Attribute* attributes,
                                               std::uint32_t* slots) {
  const auto is_name = [&](std::uint64_t name, std::uint32_t size) {
    const std::uint64_t at = name - finder.offset;
    return strict_name_end(reader, at) == at + size;
  };
  bool is_sound = is_name(element.offset + 1, element.name_size);
  for (std::uint32_t i = 0; i < element.attribute_count; ++i)
    is_sound &= is_name(attributes[i].name, attributes[i].name_size);
  return is_sound && !finder.has_duplicate(attributes, element.attribute_count, slots);
}

}  // namespace breakeven::xml
