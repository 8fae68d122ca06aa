#pragma once

#include <cstdint>
#include <vector>

#include "impls/segment/dictionary.hpp"

/// What the paper's trie and the tuned one share: the dictionary as a tree, and the tree's place in one array.
namespace breakeven::segment {

inline constexpr std::uint32_t no_word = 0xffffffff;

struct Node {
  std::uint32_t parent;
  /// Of the edge from its parent. It starts as the code point, and may be replaced before placing.
  std::uint32_t label;
  /// The index of the word that ends here.
  std::uint32_t word = no_word;
  std::uint32_t depth = 0;
  /// Its children lie at this plus their labels. No two nodes share one, and it is zero for a leaf.
  std::uint32_t base = 0;
};

/// The root is first, and a parent comes before its children. With `shortest`, words of one character are left out,
/// and so are those that go on from another.
std::vector<Node> build_tree(const Dictionary& dictionary, bool shortest);

/// Sets the bases so that no two children meet, and returns the slots that they span. Slot zero stays free.
std::size_t place_children(std::vector<Node>& nodes, bool of_root_too);

}  // namespace breakeven::segment
