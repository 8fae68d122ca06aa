#pragma once

#include <string>

#include "impls/xml/source.hpp"

namespace breakeven::xml {

/// A document up to its first start tag at or after `bytes`, with end tags for what is open there. Throws a SyntaxError
/// for a fault before that.
std::string head_of(const Feed& document, std::size_t bytes);

}  // namespace breakeven::xml
