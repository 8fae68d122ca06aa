#pragma once

#include <string>

#include "impls/segment/boundaries.hpp"

namespace breakeven::segment {

/// Replaces `lines` with what the text's bytes from `from` to `to` print: their words and their line feeds, with a
/// space before each word that does not follow a line feed of this stretch. `from` is a multiple of 64, and so is `to`,
/// unless it is the text's size. The results for neighbouring stretches fit together, though one may end inside a word.
void spell(std::string_view text, const Boundaries& boundaries, std::size_t from, std::size_t to, std::string& lines);

}  // namespace breakeven::segment
