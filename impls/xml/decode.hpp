#pragma once

#include <string>

#include "impls/xml/outline.hpp"

namespace breakeven::xml {

/// What `lt`, `gt`, `amp`, `quot` or `apos` stands for, and zero for any other name.
char predefined_entity(std::string_view name);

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
