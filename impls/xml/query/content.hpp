#pragma once

#include "impls/xml/core/outline.hpp"
#include "impls/xml/decode.hpp"
#include "impls/xml/query/path.hpp"
#include "impls/xml/xml.hpp"

namespace breakeven::xml {

/// The tree says where an element starts, and no more. This reads what lies between two start tags: text, sections and
/// end tags. It can go on in the next part.
struct ContentReader {
  /// Moves past an element's start tag. Returns false if that is all of the element, as in `<a/>`.
  bool enter(const Part& part, const Element& element) {
    const auto attributes = part.tree.attributes_of(element);
    at = attributes.empty() ? element.offset : attributes.back().value + attributes.back().value_size;
    inside = Inside::content;
    pass_tag(part);
    return part.piece.slice(at - 2, 1) != "/";
  }

  /// Reads up to `end`, which is the next start tag or the piece's end, and calls `take(offset, size, span)` for each
  /// stretch of text. Returns true if it stops after an end tag instead.
  template <class Take>
  bool read_past_end_tag(const Part& part, std::uint64_t end, const Take& take) {
    while (at < end) {
      const std::string_view rest = part.piece.slice(at, end - at);
      const std::size_t size =
          std::min(inside == Inside::content ? rest.find('<') : rest.find(closer_of(inside)), rest.size());
      if (size > 0 && (inside == Inside::content || inside == Inside::cdata))
        take(at, size, inside == Inside::cdata ? Span::cdata : Span::text);
      at += size;
      if (at == end) break;
      if (inside != Inside::content) {
        at += closer_of(std::exchange(inside, Inside::content)).size();
      } else if (rest[size + 1] == '/') {
        pass_tag(part);
        return true;
      } else {
        inside = opened_at(reader_of(part.piece), at - part.piece.offset);
        at += opener_size(inside);
      }
    }
    return false;
  }

  void pass_tag(const Part& part) { at += part.piece.slice(at, std::string_view::npos).find('>') + 1; }

  std::uint64_t at = 0;
  Inside inside = Inside::content;
};

/// Decodes a part's text and values, each time with a Fault for what is not UTF-8 or not well-formed.
class TextDecoder {
 public:
  /// These append what a span stands for: as it is, and as the inside of a JSON string.
  void append(const Part& part, std::uint64_t offset, std::size_t size, Span span, std::string& text);
  void append_json(const Part& part, std::uint64_t offset, std::size_t size, Span span, std::string& json);

  /// Returns what a span stands for. That lasts until the next call.
  std::string_view decode(const Part& part, std::uint64_t offset, std::size_t size, Span span);

  /// Judges a predicate on an element's attributes.
  bool has_attribute(const Part& part, const Element& element, const Predicate& predicate);

  /// The first entity that was kept as it is written.
  const std::string& kept_entity() const { return decoder_.kept; }

 private:
  std::string_view checked_slice(const Part& part, std::uint64_t offset, std::size_t size);

  Decoder decoder_;
  std::string decoded_;
};

/// As the inside of a JSON string.
void append_escaped(std::string_view text, std::string& json);

/// Throws a Fault unless `raw`, which lies at `offset`, is UTF-8.
void require_utf8(std::string_view raw, std::uint64_t offset);

}  // namespace breakeven::xml
