#pragma once

#include <unordered_map>

#include "impls/segment/core/paper_cut.hpp"

namespace breakeven::segment {

/// The paper's dictionary: a double array over two-byte codes, its state array, and the hash table from a final state
/// to its term. A state is a slot, and the root is slot zero.
class PaperTrie {
 public:
  explicit PaperTrie(const Dictionary& dictionary);

  std::uint16_t code_of(std::uint32_t character) const;

  /// Returns whether a fragment may end after this code: it is white space, or a mark that ends a clause and is in no
  /// word.
  bool separates(std::uint16_t code) const { return separators_[code]; }

  /// Returns the spelling of a term, as PaperTrieView numbers them.
  std::string_view spelling(std::uint32_t term) const;

  PaperTrieView view() const;

  /// These return the size of the three arrays, and the share of their slots that is in use.
  std::size_t bytes() const { return states.size() * paper_slot_bytes; }
  double fill() const { return static_cast<double>(used_) / static_cast<double>(states.size()); }

  std::vector<std::uint32_t> bases;
  std::vector<std::uint32_t> checks;
  std::vector<std::uint8_t> states;
  std::vector<TermSlot> terms;
  /// The most words that start at one place.
  std::uint32_t most_prefixes = 1;

 private:
  void assign_codes(const std::vector<std::uint32_t>& by_frequency);

  Dictionary dictionary_;
  std::size_t used_ = 0;
  std::vector<std::uint16_t> plane_codes_;
  std::unordered_map<std::uint32_t, std::uint16_t> other_codes_;
  std::vector<bool> separators_;
  std::vector<std::string> spellings_;
};

}  // namespace breakeven::segment
