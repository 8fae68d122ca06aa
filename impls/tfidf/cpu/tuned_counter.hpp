#pragma once

#include <optional>

#include "harness/runtime/host_array.hpp"
#include "impls/tfidf/corpus.hpp"
#include "impls/tfidf/cpu/tuned_ngrams.hpp"
#include "impls/tfidf/cpu/tuned_scan.hpp"

namespace breakeven::tfidf {

/// A stored entry is one word, with the count in its lowest byte and the term above: term 5 with a count of 2 is 0x502.
/// If either is too large for that, the entry is three words: a zero, the term and the count.
inline constexpr int stored_count_bits = 8;

/// One thread's counts for the document in hand, its share of the document frequencies, and the rows that it has ended.
class alignas(64) Counter {
 public:
  Counter(SpellingCache& cache, Ngrams ngrams) : scanner_(cache) {
    if (ngrams.most > 1) ngrams_.emplace(ngrams, cache.terms(), scanner_.reader.writer);
  }

  void clear();

  /// Counts each document and stores its row, and writes the row's number of entries to `lengths`.
  void count_documents(Corpus corpus, std::uint64_t* lengths);

  /// Counts part of a document.
  void count_text(std::string_view text);

  /// Adds its counts to `totals`, by term, and forgets them. Returns false if a total grows too large.
  bool hand_over(std::vector<std::uint32_t>& totals);

  /// Takes the totals as its own counts.
  void take_over(const std::vector<std::uint32_t>& totals);

  /// Stores the counts as a row and zeroes them. Returns the row's number of entries.
  std::size_t end_row();

  const HostArray<std::uint32_t>& store() const { return store_; }
  std::uint32_t frequency(std::size_t term) const { return term < tallies_.size() ? tallies_[term].frequency : 0; }

 private:
  struct Tally {
    std::uint32_t count;      ///< in the document in hand
    std::uint32_t frequency;  ///< the documents so far that had the term
  };

  void scan(std::string_view text);
  /// Makes room for these terms, and asks for their tallies to be fetched.
  void expect(std::span<const std::uint32_t> terms);
  /// Counts some of the scanner's tokens, or the n-grams that end with them.
  void count_tokens(std::size_t first, std::size_t end);
  void count_terms(const std::uint32_t* terms, std::size_t count);

  Scanner scanner_;
  std::optional<NgramMaker> ngrams_;
  std::vector<Tally> tallies_;
  /// The terms whose count is not zero.
  std::vector<std::uint32_t> present_;
  std::size_t present_count_ = 0;
  HostArray<std::uint32_t> store_;
};

}  // namespace breakeven::tfidf
