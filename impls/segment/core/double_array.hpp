#pragma once

#include <cstdint>
#include <vector>

#include "impls/segment/dictionary.hpp"

/// What the paper's trie and the tuned one share. The dictionary becomes a tree, which is then laid into a double
/// array: each node gets a base, and its children lie in the slots at that base plus their labels.
namespace breakeven::segment {

inline constexpr std::uint32_t no_word = 0xffffffff;

struct Node {
  std::uint32_t parent;
  /// The label of the edge from its parent. It starts as the code point, and may be replaced before placing.
  std::uint32_t label;
  /// The index of the word that ends here.
  std::uint32_t word = no_word;
  std::uint32_t depth = 0;
  /// Its children lie at this plus their labels. No two nodes share one, and it is zero for a leaf.
  std::uint32_t base = 0;
};

/// Returns the nodes, the root first and each parent before its children. With `shortest`, it leaves out the words of
/// one character, and those that start with a shorter word of two or more.
std::vector<Node> build_tree(const Dictionary& dictionary, bool shortest);

/// Sets the bases so that no two children share a slot, and returns how many slots they span. Slot zero stays free.
std::size_t place_children(std::vector<Node>& nodes, bool of_root_too);

}  // namespace breakeven::segment
