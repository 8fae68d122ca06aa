#pragma once

#include <cstdint>

#include "harness/runtime/backend.hpp"

/// Comments, CDATA sections and processing instructions: the sections, in which a `<` opens nothing.
namespace breakeven::xml {

/// The state of a reader: in ordinary content, or in one of the sections.
enum class Inside : std::uint8_t { content, comment, cdata, instruction };

constexpr std::string_view closer_of(Inside inside) {
  return inside == Inside::comment ? "-->" : inside == Inside::cdata ? "]]>" : "?>";
}

constexpr std::size_t opener_size(Inside inside) {
  return inside == Inside::comment ? 4 : inside == Inside::cdata ? 9 : 2;
}

/// Whether the byte after a `<` rules out a tag.
BREAKEVEN_HOST_DEVICE constexpr bool may_open_section(std::uint8_t second) { return second == '!' || second == '?'; }

/// Whether the text at `at` starts with `word`.
template <class Reader>
BREAKEVEN_HOST_DEVICE bool matches_at(const Reader& reader, typename Reader::Index at, const char* word) {
  for (; *word != '\0'; ++word, ++at) {
    if (reader.byte(at) != static_cast<std::uint8_t>(*word)) return false;
  }
  return true;
}

/// The section that the `<` at `at` opens if it stands in content.
template <class Reader>
BREAKEVEN_HOST_DEVICE Inside opened_at(const Reader& reader, typename Reader::Index at) {
  const std::uint8_t second = reader.byte(at + 1);
  if (second != '!') return second == '?' ? Inside::instruction : Inside::content;
  return matches_at(reader, at + 2, "--")        ? Inside::comment
         : matches_at(reader, at + 2, "[CDATA[") ? Inside::cdata
                                                 : Inside::content;
}

/// For each state in which a stretch of text may be entered, the state in which it is left. Transitions compose, so a
/// prefix scan tells every stretch the state in which it really starts.
///
///     entered in   instruction  cdata  comment  content
///     plain text   11           10     01       00        changes nothing
///     <!--         11           10     01       01        opens a comment, but only in content
///     -->          11           10     00       00        closes a comment
struct Transition {
  /// Two bits for each state, as above.
  std::uint8_t exits = 0b11100100;

  BREAKEVEN_HOST_DEVICE Inside operator()(Inside entry) const {
    return static_cast<Inside>(exits >> 2 * static_cast<unsigned>(entry) & 3);
  }

  BREAKEVEN_HOST_DEVICE Transition with(Inside entry, Inside exit) const {
    const unsigned shift = 2 * static_cast<unsigned>(entry);
    return {static_cast<std::uint8_t>((exits & ~(3U << shift)) | static_cast<unsigned>(exit) << shift)};
  }

  /// The transition of this stretch followed by the next.
  BREAKEVEN_HOST_DEVICE Transition then(Transition next) const {
    unsigned both = 0;
    for (unsigned shift = 0; shift < 8; shift += 2) {
      const unsigned between = exits >> shift & 3;
      const unsigned after = next.exits >> 2 * between & 3;
      both |= after << shift;
    }
    return {static_cast<std::uint8_t>(both)};
  }
};

/// The transition of the one byte at `at`: a section opens at its `<` and closes at its `>`. It looks 5 bytes back and
/// 8 ahead. In `<!-->`, `<!--->` and `<?>` the opener and the closer overlap, and only one of them can count. So their
/// `<` opens the section in content and closes it from within, and their `>` does nothing.
template <class Reader>
BREAKEVEN_HOST_DEVICE Transition transition_at(const Reader& reader, typename Reader::Index at) {
  const std::uint8_t byte = reader.byte(at);
  if (byte == '<') {
    const Inside opened = opened_at(reader, at);
    const bool closes_too =
        opened == Inside::instruction
            ? reader.byte(at + 2) == '>'
            : opened == Inside::comment && (matches_at(reader, at + 4, ">") || matches_at(reader, at + 4, "->"));
    const Transition opening = Transition{}.with(Inside::content, opened);
    return closes_too ? opening.with(opened, Inside::content) : opening;
  }
  if (byte != '>') return {};
  const std::uint8_t last = reader.byte(at - 1);
  Inside closed = Inside::content;
  if (last == '?' && reader.byte(at - 2) != '<') closed = Inside::instruction;
  if (last == ']' && reader.byte(at - 2) == ']') closed = Inside::cdata;
  if (last == '-' && reader.byte(at - 2) == '-' && !matches_at(reader, at - 4, "<!") &&
      !matches_at(reader, at - 5, "<!-"))
    closed = Inside::comment;
  return Transition{}.with(closed, Inside::content);
}

}  // namespace breakeven::xml
