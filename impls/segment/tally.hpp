#pragma once

#include <unordered_map>

#include "impls/segment/characters.hpp"
#include "impls/segment/dictionary.hpp"

namespace breakeven::segment {

/// A word, and how often it occurs.
struct WordCount {
  std::string word;
  std::uint64_t count;

  bool operator==(const WordCount&) const = default;
};

/// How often each word occurs. A word's count may be spread over `counts` and `others`, so read it with sorted(). A
/// tally owns its contents, and does not refer to the text.
struct Tally {
  /// Makes a tally in which all counts are zero.
  explicit Tally(const Dictionary& words) : dictionary(words), counts(plane_size + words.size()) {}

  void clear();
  void add(std::string_view word, std::uint64_t count) { others[std::string(word)] += count; }

  /// Adds the counts of `more`, which must have been made with the same dictionary.
  Tally& operator+=(const Tally& more);

  /// Returns the words that occur, by falling count and then by their bytes.
  std::vector<WordCount> sorted() const;

  Dictionary dictionary;
  /// A count for each character of the basic plane that stood alone, and then one for each word of the dictionary.
  std::vector<std::uint64_t> counts;
  /// The counts that are kept by spelling, such as those of runs of letters and digits.
  std::unordered_map<std::string, std::uint64_t> others;
};

}  // namespace breakeven::segment
