#pragma once

#include <algorithm>

#include "impls/ssi/data.hpp"

namespace breakeven::ssi {

/// Takes pairs of a source and a target, as a file of links gives them.
inline std::vector<Link> links_of(const std::vector<std::pair<std::uint32_t, std::uint32_t>>& pairs) {
  std::vector<Link> links(pairs.size());
  std::ranges::transform(pairs, links.begin(), [](auto pair) { return Link{pair.first, pair.second}; });
  return links;
}

}  // namespace breakeven::ssi
