#pragma once

#include "impls/xml/core/syntax/tag.hpp"

namespace breakeven::xml {

/// The GPU's read_tag, for a Reader whose Index is int. It is quicker for the usual tag, which has one space before
/// each attribute and none around the `=`. Its Tag::end is right only for a flaw other than a missing name.
template <class Reader, class Take>
BREAKEVEN_HOST_DEVICE Tag<int> read_usual_tag(const Reader& reader, int start, const Take& take) {
  const bool is_end = reader.byte(start + 1) == '/';
  const int name = start + 1 + is_end;
  int at = reader.name_end(name);
  const std::uint32_t name_size = at - name;
  std::uint8_t next = reader.byte(at);
  while (next == ' ' && !is_end) {
    const int name_end = reader.name_end(at + 1);
    const std::uint8_t quote = reader.byte(name_end + 1);
    if (name_end == at + 1 || reader.byte(name_end) != '=' || (quote != '"' && quote != '\'')) break;
    const int value_end = reader.value_end(name_end + 2, quote);
    if (reader.byte(value_end) != quote) break;
    take(AttributeBounds<int>{at + 1, name_end, name_end + 2, value_end});
    next = reader.byte(at = value_end + 1);
  }
  Kind kind = is_end ? Kind::end : next == '>' ? Kind::start : Kind::whole;
  at += !is_end && next == ' ' && reader.byte(at + 1) == '/';
  if (next != '>' && (is_end || reader.byte(at) != '/' || reader.byte(at + 1) != '>'))
    kind = is_end ? (skip_spaces(reader, at) == '>' ? Kind::end : Kind::no_close) : read_attributes(reader, at, take);
  return {name_size == 0 ? Kind::no_name : kind, at, name_size};
}

/// Whether the start tag at `start` and the end tag at `end` have the same name. A byte that ends each name must
/// follow.
BREAKEVEN_HOST_DEVICE inline bool tags_match(const char* text, std::uint64_t start, std::uint64_t end) {
  const char* opening = text + start + 1;
  const char* closing = text + end + 2;
  for (; *opening == *closing && !ends_name(*opening); ++opening) ++closing;
  return ends_name(*opening) && ends_name(*closing);
}

}  // namespace breakeven::xml
