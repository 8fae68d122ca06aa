#pragma once

#include <string_view>

#include "harness/runtime/backend.hpp"
#include "impls/xml/tree.hpp"

namespace breakeven::xml {

/// Whether a byte is white space to XML.
BREAKEVEN_HOST_DEVICE constexpr bool is_space(std::uint8_t byte) {
  return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

/// A view of a stretch of a document. It cuts no tag, character or reference in two, and no opener or closer such as
/// `<!--` or `]]>`. It may start or end within text, a comment, a CDATA section or a processing instruction.
struct Piece {
  std::string_view text;
  /// Where the text starts in the document.
  std::uint64_t offset = 0;
  /// Whether the document ends with this piece. If it does not, a tag that is unfinished here is followed by a `<`.
  bool is_last = true;

  /// The offset of the first byte after the piece.
  std::uint64_t end() const { return offset + text.size(); }

  /// The bytes at an offset of the document, such as an Attribute's name or value. Throws std::out_of_range if the
  /// offset lies outside the piece. The view lasts as long as `text` does.
  std::string_view slice(std::uint64_t at, std::size_t size) const { return text.substr(at - offset, size); }

  /// The name of an element that starts in this piece.
  std::string_view name_of(const Element& element) const { return slice(element.offset + 1, element.name_size); }
};

}  // namespace breakeven::xml
