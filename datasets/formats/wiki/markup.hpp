#pragma once

#include <vector>

#include "datasets/formats/wiki/site.hpp"

namespace breakeven::datasets {

/// Appends the words of wikitext to `text`, without its markup, and lists the targets of its links to pages, as they
/// are written. Punctuation that makes no terms may stay. docs/input.md has the rules. It takes linear time.
void strip_markup(std::string_view wikitext, const WikiSite& site, std::string& text,
                  std::vector<std::string_view>& targets);

}  // namespace breakeven::datasets
