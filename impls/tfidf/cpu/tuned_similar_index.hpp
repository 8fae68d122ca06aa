#pragma once

#include <deque>
#include <mutex>

#include "impls/tfidf/core/scaled_postings.hpp"

namespace breakeven::tfidf {

/// A corpus as the CPU's tuned search reads it. Threads share it.
class SimilarityIndex {
 public:
  SimilarityIndex(const Scoring& scoring, const ScaledPostings& postings, std::size_t most);

  /// Returns a term's postings, by document. It lacks the rows that ScaledPostings leaves out.
  std::span<const Posting> list(std::uint32_t term) const {
    return {postings_.all.data() + postings_.offsets[term], postings_.all.data() + postings_.offsets[term + 1]};
  }

  /// Row i's values in the common terms have a Euclidean length of at most `shares()[i] * share_unit()`. The array is
  /// padded as the sums are.
  const std::uint8_t* shares() const { return shares_.data(); }
  float share_unit() const { return share_unit_; }
  float mean_share() const { return mean_share_; }

  /// A term is common if so many rows have it that a search should try to do without its postings.
  bool is_common(std::uint32_t term) const { return list(term).size() >= least_common_; }

  /// Returns a common term's postings, by falling value. It leaves out a row if enough rows before it have the same
  /// length and the same common terms: for a query that shares no other term with it, those score at least as high.
  std::span<const Posting> by_value(std::uint32_t term);

 private:
  void measure_shares();

  struct SortedList {
    std::once_flag is_made;
    std::vector<Posting> postings;
  };

  const Scoring& scoring_;
  /// Of rows that are alike, only this many can be among a query's best.
  std::size_t most_alike_;
  std::size_t least_common_;
  const ScaledPostings& postings_;
  std::vector<std::uint32_t> common_terms_;
  std::vector<std::uint8_t> shares_;
  float share_unit_ = 0;
  float mean_share_ = 0;
  /// These are made when they are first needed, which for most corpora is never.
  std::once_flag has_leaders_;
  std::vector<bool> is_leader_;
  std::deque<SortedList> sorted_;
};

}  // namespace breakeven::tfidf
