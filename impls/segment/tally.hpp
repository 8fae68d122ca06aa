#pragma once

#include <unordered_map>

#include "impls/segment/characters.hpp"
#include "impls/segment/dictionary.hpp"

namespace breakeven::segment {

struct WordCount {
  std::string word;
  std::uint64_t count;

  bool operator==(const WordCount&) const = default;
};

/// How often each word occurs. A word's count may be spread over `counts` and `others`; `sorted` adds them up.
struct Tally {
  explicit Tally(const Dictionary& words) : dictionary(words), counts(plane_size + words.size()) {}

  void clear();
  void add(std::string_view word, std::uint64_t count) { others[std::string(word)] += count; }

  /// Both must have one dictionary.
  Tally& operator+=(const Tally& more);

  /// The words that occur, by falling count and then by their bytes.
  std::vector<WordCount> sorted() const;

  Dictionary dictionary;
  /// For each character of the basic plane that stands alone, and then for each word of the dictionary.
  std::vector<std::uint64_t> counts;
  std::unordered_map<std::string, std::uint64_t> others;
};

}  // namespace breakeven::segment
