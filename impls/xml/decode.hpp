#pragma once

#include <cstring>
#include <string>

#include "impls/xml/outline.hpp"

namespace breakeven::xml {

/// The first of `one`, `other` and the control characters from `at` on, or the text's size.
inline std::size_t find_special(std::string_view text, std::size_t at, char one, char other) {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  const auto below = [](std::uint64_t bytes, std::uint8_t bound) { return (bytes - bound * each_byte) & ~bytes; };
  for (std::uint64_t eight = 0; at + sizeof(eight) <= text.size(); at += sizeof(eight)) {
    std::memcpy(&eight, &text[at], sizeof(eight));
    const std::uint64_t flags =
        below(eight, ' ') | below(eight ^ one * each_byte, 1) | below(eight ^ other * each_byte, 1);
    if ((flags & 0x80 * each_byte) != 0) break;
  }
  while (at < text.size() && text[at] != one && text[at] != other && static_cast<std::uint8_t>(text[at]) >= ' ') ++at;
  return at;
}

enum class Span { text, cdata, value };

/// Resolves references, line breaks and, in an attribute's value, white space, as the XML specification says.
struct Decoder {
  /// Otherwise an unknown entity is a fault.
  bool keeps_unknown_entities = false;
  /// The first that was kept as it is written.
  std::string kept;

  /// `raw` lies at `offset` of its document. Throws a Fault.
  void append(std::string_view raw, std::uint64_t offset, Span span, std::string& decoded);
};

}  // namespace breakeven::xml
