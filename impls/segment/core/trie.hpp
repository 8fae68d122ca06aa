#pragma once

#include "harness/runtime/host_array.hpp"
#include "impls/segment/core/trie_view.hpp"
#include "impls/segment/segment.hpp"

namespace breakeven::segment {

/// Owns what a TrieView shows. The rules are compiled in, so that every algorithm asks for the longest word.
struct Trie {
  Trie(const Dictionary& dictionary, Rules rules);

  TrieView view() const;
  std::size_t counters() const { return plane_size + units.size(); }

  /// The first place in [from, limit) that no word and no run reaches over, so that the text on each side can be cut
  /// by itself. `limit` if there is none.
  std::size_t next_cut(std::string_view text, std::size_t from, std::size_t limit) const;

  HostArray<std::uint32_t> firsts;
  HostArray<Unit> units;
  /// By slot, for `full` alone.
  std::vector<Prefixes> prefixes;
  /// For each word of the dictionary; zero if the rules never find it.
  std::vector<std::uint32_t> slots;
  std::uint32_t longest = 2;
};

}  // namespace breakeven::segment
