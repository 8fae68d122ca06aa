#pragma once

#include "impls/xml/errors.hpp"

namespace breakeven::xml {

/// Where raw bytes stand in a document: between tags, in a CDATA section, or in an attribute's value.
enum class Span { text, cdata, value };

/// Resolves references, line breaks and, in an attribute's value, white space, as the XML specification says.
///
///     std::string decoded;
///     xml::Decoder().append("a &lt; b", 0, xml::Span::text, decoded);  // "a < b"
struct Decoder {
  /// Keeps a reference to an unknown entity as it is written. Otherwise that is a fault.
  bool keeps_unknown_entities = false;
  /// The name of the first entity that was kept in this way.
  std::string kept;

  /// Appends what `raw` stands for to `decoded`. `raw` lies at `offset` of its document, and is taken to be UTF-8.
  /// Throws a Fault for a control character, and for a reference that is malformed or unknown.
  void append(std::string_view raw, std::uint64_t offset, Span span, std::string& decoded);
};

}  // namespace breakeven::xml
