#pragma once

#include <cstdint>

#include "impls/xml/piece.hpp"

/// The grammar of a tag, for every backend. Each backend brings a Reader, which has the members of ByteReader: it gives
/// the byte at a position, and searches for the end of a name and for the end of a value.
namespace breakeven::xml {

/// Whether a byte can be no part of a name. Which of the other bytes a name may hold is left to the full check.
BREAKEVEN_HOST_DEVICE constexpr bool ends_name(std::uint8_t byte) {
  return byte < '-' || byte == '/' || (byte >= '<' && byte <= '?');
}

/// Whether a byte can be no part of the name or number of a reference. The first such byte after a `&` must be a `;`.
constexpr bool ends_reference(std::uint8_t byte) { return byte == ';' || (byte != '#' && ends_name(byte)); }

/// The size of ` a=""`, which bounds how many attributes a text can hold.
inline constexpr unsigned shortest_attribute = 5;
/// The sizes of `<a>` and `</a>`.
inline constexpr unsigned shortest_start_tag = 3;
inline constexpr unsigned shortest_end_tag = 4;

/// The kind of a tag, or its flaw, which is what is wrong with it. `whole` is an empty-element tag, such as `<a/>`.
enum class Kind : std::uint8_t {
  start,
  whole,
  end,
  no_name,
  no_space,
  no_equals,
  no_quote,
  open_value,
  no_close,
  huge
};

BREAKEVEN_HOST_DEVICE constexpr bool is_flaw(Kind kind) { return kind > Kind::end; }

template <class Index>
struct Tag {
  Kind kind;
  /// Past the `>`, or at the flaw.
  Index end;
  std::uint32_t name_size;
};

template <class Index>
struct AttributeBounds {
  Index name;
  Index name_end;
  Index value;
  Index value_end;
};

/// Reads a byte at a time. Like every Reader, it gives `<` for positions beyond its text, which ends each search.
struct ByteReader {
  using Index = std::uint64_t;
  const char* text;
  Index size;

  BREAKEVEN_HOST_DEVICE std::uint8_t byte(Index at) const { return at < size ? text[at] : '<'; }

  BREAKEVEN_HOST_DEVICE Index name_end(Index at) const {
    while (!ends_name(byte(at))) ++at;
    return at;
  }

  BREAKEVEN_HOST_DEVICE Index value_end(Index at, std::uint8_t quote) const {
    while (byte(at) != quote && byte(at) != '<') ++at;
    return at;
  }
};

/// Moves `at` past white space, and returns the byte there.
template <class Reader>
BREAKEVEN_HOST_DEVICE std::uint8_t skip_spaces(const Reader& reader, typename Reader::Index& at) {
  std::uint8_t byte = reader.byte(at);
  while (byte <= ' ' && is_space(byte)) byte = reader.byte(++at);
  return byte;
}

/// Reads the rest of a start tag from the end of its name or of a value, and leaves `at` past the `>` or at the flaw.
template <class Reader, class Take>
BREAKEVEN_HOST_DEVICE Kind read_attributes(const Reader& reader, typename Reader::Index& at, const Take& take) {
  for (;;) {
    const auto gap = at;
    const std::uint8_t first = skip_spaces(reader, at);
    if (first == '>') return ++at, Kind::start;
    if (first == '/') return reader.byte(++at) == '>' ? (++at, Kind::whole) : Kind::no_close;
    const auto name = at;
    const auto name_end = reader.name_end(name);
    if (name_end == name) return Kind::no_close;
    if (name == gap) return Kind::no_space;
    at = name_end;
    if (skip_spaces(reader, at) != '=') return Kind::no_equals;
    const std::uint8_t quote = skip_spaces(reader, ++at);
    if (quote != '"' && quote != '\'') return Kind::no_quote;
    const auto value = at + 1;
    at = reader.value_end(value, quote);
    if (reader.byte(at) != quote) return Kind::open_value;
    take(AttributeBounds<typename Reader::Index>{name, name_end, value, at++});
  }
}

/// Reads the start or end tag whose `<` is at `start`, and hands each attribute to `take`.
template <class Reader, class Take>
BREAKEVEN_HOST_DEVICE Tag<typename Reader::Index> read_tag(const Reader& reader, typename Reader::Index start,
                                                           const Take& take) {
  const bool is_end = reader.byte(start + 1) == '/';
  const auto name = start + 1 + is_end;
  auto at = reader.name_end(name);
  const auto name_size = static_cast<std::uint32_t>(at - name);
  Kind kind = Kind::no_name;
  if (at > name && is_end) kind = skip_spaces(reader, at) == '>' ? (++at, Kind::end) : Kind::no_close;
  if (at > name && !is_end) kind = read_attributes(reader, at, take);
  if constexpr (sizeof(at) > sizeof(name_size)) {
    if (at - start > UINT32_MAX) return {Kind::huge, start, 0};
  }
  return {kind, at, name_size};
}

struct IgnoreAttribute {
  template <class Index>
  BREAKEVEN_HOST_DEVICE void operator()(const AttributeBounds<Index>& /*bounds*/) const {}
};

}  // namespace breakeven::xml
