#pragma once

#include <string>
#include <vector>

/// Where the catalogue's sets are published.
namespace breakeven::datasets {

/// A download, and what a set takes from it.
struct Piece {
  std::string url;
  /// A file of that archive, or a folder with its slash. Empty if the download itself is the file.
  std::string from;
  /// Its name in the set.
  std::string to;
};

using Recipe = std::vector<Piece>;

/// The ways to get a set, to be tried in order.
std::vector<Recipe> recipes_of(const std::string& set);

/// What a recipe leaves out of a folder.
bool is_clutter(const std::string& file);

}  // namespace breakeven::datasets
