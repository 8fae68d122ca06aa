#pragma once

#include "harness/runtime/host_array.hpp"
#include "impls/segment/core/trie_view.hpp"
#include "impls/segment/segment.hpp"

namespace breakeven::segment {

/// Owns the tables behind a TrieView. They are built for one set of rules, so that every algorithm only has to ask for
/// the longest word.
struct Trie {
  Trie() = default;
  Trie(const Dictionary& dictionary, Rules built_for);

  /// Returns the tables that came compiled with the dictionary, if they are for these rules, and else builds them.
  static std::shared_ptr<const Trie> of(const Dictionary& dictionary, Rules rules);

  TrieView view() const;
  std::size_t counters() const { return plane_size + units.size(); }

  /// Returns the first place in [from, limit) that no word and no run reaches over, or `limit` if there is none. The
  /// text on each side of such a place can be segmented by itself.
  std::size_t next_cut(std::string_view text, std::size_t from, std::size_t limit) const;

  Rules rules;
  HostArray<std::uint32_t> firsts;
  HostArray<Unit> units;
  /// One for each slot under `full`, and otherwise empty.
  std::vector<Prefixes> prefixes;
  /// The slot of each word of the dictionary, or zero if the rules never find that word.
  std::vector<std::uint32_t> slots;
  std::uint32_t longest = 2;
};

}  // namespace breakeven::segment
