#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "harness/runtime/names.hpp"

namespace breakeven::datasets {

struct NamedLinks {
  /// Positions among the documents.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
  /// What was left out, which the user should hear of.
  Names notes;
};

/// Reads pairs of names, separated by a tab, a comma or a semicolon; `#` starts a comment. A document answers to its
/// name, and unless that is ambiguous, to its name without its folder, its extension or both. `file` is for messages.
NamedLinks read_links(std::string bytes, const std::string& file, const Names& documents);

}  // namespace breakeven::datasets
