#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>

#include "harness/runtime/names.hpp"

namespace breakeven::datasets {

/// Finds documents by their names, whether accents are composed or not.
class Directory {
 public:
  /// In place of a position, for a name that several documents answer to.
  static constexpr std::uint32_t ambiguous = UINT32_MAX;

  /// With `are_paths`, a document also answers to its name without its folder, its extension or both.
  Directory(const Names& documents, bool are_paths);

  std::optional<std::uint32_t> find(const std::string& name) const;

 private:
  std::unordered_map<std::string, std::uint32_t> exact_;
  std::unordered_map<std::string, std::uint32_t> loose_;
};

}  // namespace breakeven::datasets
