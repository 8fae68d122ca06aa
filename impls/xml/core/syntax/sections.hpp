#pragma once

#include <cstdint>

#include "harness/runtime/backend.hpp"

/// Comments, CDATA sections and processing instructions: the sections, in which a `<` opens nothing.
namespace breakeven::xml {

enum class Inside : std::uint8_t { content, comment, cdata, instruction };

constexpr std::string_view closer_of(Inside inside) {
  return inside == Inside::comment ? "-->" : inside == Inside::cdata ? "]]>" : "?>";
}

constexpr std::size_t opener_size(Inside inside) {
  return inside == Inside::comment ? 4 : inside == Inside::cdata ? 9 : 2;
}

/// No tag starts with such a byte after its `<`.
BREAKEVEN_HOST_DEVICE constexpr bool may_open_section(std::uint8_t second) { return second == '!' || second == '?'; }

template <class Reader>
BREAKEVEN_HOST_DEVICE bool reads(const Reader& reader, typename Reader::Index at, const char* word) {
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
  return reads(reader, at + 2, "--")        ? Inside::comment
         : reads(reader, at + 2, "[CDATA[") ? Inside::cdata
                                            : Inside::content;
}

/// What a stretch of text makes of each state in which it may be entered. Crossings compose, so a prefix scan tells
/// every stretch its true state.
struct Crossing {
  /// Two bits for each state.
  std::uint8_t exits = 0b11100100;

  BREAKEVEN_HOST_DEVICE Inside operator()(Inside entry) const {
    return static_cast<Inside>(exits >> 2 * static_cast<unsigned>(entry) & 3);
  }

  BREAKEVEN_HOST_DEVICE Crossing with(Inside entry, Inside exit) const {
    const unsigned shift = 2 * static_cast<unsigned>(entry);
    return {static_cast<std::uint8_t>((exits & ~(3U << shift)) | static_cast<unsigned>(exit) << shift)};
  }

  BREAKEVEN_HOST_DEVICE Crossing then(Crossing next) const {
    unsigned both = 0;
    for (unsigned shift = 0; shift < 8; shift += 2) both |= (next.exits >> 2 * (exits >> shift & 3) & 3) << shift;
    return {static_cast<std::uint8_t>(both)};
  }
};

/// Of the one byte at `at`: a section opens at its `<` and closes at its `>`. It looks 5 bytes back and 8 ahead.
/// In `<!-->`, `<!--->` and `<?>` opener and closer overlap, and only one can count. Their `<` does either job.
template <class Reader>
BREAKEVEN_HOST_DEVICE Crossing crossing_at(const Reader& reader, typename Reader::Index at) {
  const std::uint8_t byte = reader.byte(at);
  if (byte == '<') {
    const Inside opened = opened_at(reader, at);
    const bool closes_too = opened == Inside::instruction ? reader.byte(at + 2) == '>'
                                                          : opened == Inside::comment && (reads(reader, at + 4, ">") ||
                                                                                          reads(reader, at + 4, "->"));
    const Crossing opening = Crossing{}.with(Inside::content, opened);
    return closes_too ? opening.with(opened, Inside::content) : opening;
  }
  if (byte != '>') return {};
  const std::uint8_t last = reader.byte(at - 1);
  Inside closed = Inside::content;
  if (last == '?' && reader.byte(at - 2) != '<') closed = Inside::instruction;
  if (last == ']' && reader.byte(at - 2) == ']') closed = Inside::cdata;
  if (last == '-' && reader.byte(at - 2) == '-' && !reads(reader, at - 4, "<!") && !reads(reader, at - 5, "<!-"))
    closed = Inside::comment;
  return Crossing{}.with(closed, Inside::content);
}

}  // namespace breakeven::xml
