#pragma once

#include <deque>

#include "impls/tfidf/cuda/tuned_vocabulary.hpp"

namespace breakeven::tfidf {

/// A term's first twelve bytes, highest first, which settle most comparisons without a look at its text.
struct alignas(16) TermKey {
  std::uint64_t prefix;
  std::uint32_t more;
  std::uint32_t term;
};

/// The terms in the order of their bytes, which is that of the matrix's columns.
struct SortedTerms {
  const TermKey* keys;
  std::uint64_t* offsets;  ///< of each in `text`, and of the end of the last
  char* text;
};

/// Sorts a vocabulary on the GPU.
class VocabularySorter {
 public:
  /// Enqueues the sort. The host need not know how many terms there are, since the kernels read that from `counters`.
  void sort(VocabularyView terms, const Counters* counters, std::size_t most_terms, cudaStream_t stream);

  /// Follows sort(), and enqueues a copy of the `count` terms' text in their order. The result lasts until the next
  /// sort.
  SortedTerms spell_out(VocabularyView terms, std::uint32_t count, std::size_t bytes, cudaStream_t stream);

 private:
  /// The memory for one list of keys. Level 0 has all terms, and each further level has samples of the one before.
  struct Level {
    DeviceArray<TermKey> keys;
    DeviceArray<TermKey> spare;
    DeviceArray<std::uint32_t> words;
    DeviceArray<std::uint64_t> bucket_starts;
  };

  /// Returns the sorted keys of a level, which lie in either of its arrays.
  const TermKey* sort_level(std::size_t depth, std::uint32_t count, VocabularyView terms, cudaStream_t stream);

  std::deque<Level> levels_{1};
  const TermKey* sorted_keys_ = nullptr;
  DeviceArray<std::uint64_t> offsets_;
  DeviceArray<char> text_;
  DeviceArray<std::byte> scratch_;
};

}  // namespace breakeven::tfidf
