#pragma once

#include "impls/xml/xml.hpp"

namespace breakeven::xml {

/// The bytes of the tree that `parse` gives, or "error: " and its message.
template <class Parse>
std::string outcome_of(const Parse& parse, std::string_view text) {
  try {
    const Tree& tree = parse(text);
    return std::to_string(tree.summary.max_depth) +
           std::string(reinterpret_cast<const char*>(tree.elements.data()), tree.elements.bytes()) +
           std::string(reinterpret_cast<const char*>(tree.attributes.data()), tree.attributes.bytes());
  } catch (const SyntaxError& error) {
    return std::string("error: ") + error.what();
  }
}

}  // namespace breakeven::xml
