#include "impls/tfidf/cpu/tuned_similar_index.hpp"

#include <algorithm>

#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/cpu/tuned_similar_scan.hpp"

namespace breakeven::tfidf {
namespace {

std::size_t least_common_for(std::size_t documents) {
  // Visiting a list of this many postings takes about as long as computing a few scores.
  constexpr std::size_t shortest = 512;
  return std::max(shortest, documents / 16);
}

}  // namespace

SimilarityIndex::SimilarityIndex(const Scoring& scoring, const ScaledPostings& postings, std::size_t most)
    : scoring_(scoring),
      most_alike_(most + 1),  // the query itself may be one of them
      least_common_(least_common_for(scoring.corpus.size())),
      postings_(postings) {
  for (std::size_t term = 0; term < scoring.corpus.width; ++term) {
    if (is_common(term)) common_terms_.push_back(term);
  }
  sorted_.resize(common_terms_.size());
  measure_shares();
}

void SimilarityIndex::measure_shares() {
  std::vector<double> squares(scoring_.corpus.size());
  for (const std::uint32_t term : common_terms_) {
    for (const Posting posting : list(term)) squares[posting.document] += double{posting.value} * posting.value;
  }
  // The largest share becomes 254, which leaves room for rounding up.
  share_unit_ = static_cast<float>(std::sqrt(std::ranges::max(squares)) / 254);
  shares_.resize(divide_up(squares.size(), sums_a_step) * sums_a_step);
  double sum = 0;
  for (std::size_t row = 0; row < squares.size(); ++row) {
    if (squares[row] > 0) sum += shares_[row] = static_cast<std::uint8_t>(std::sqrt(squares[row]) / share_unit_ + 1);
  }
  mean_share_ = static_cast<float>(sum / static_cast<double>(squares.size()));
}

std::span<const Posting> SimilarityIndex::by_value(std::uint32_t term) {
  std::call_once(has_leaders_, [this] {
    std::vector<bool> is_counted(scoring_.corpus.width);
    for (const std::uint32_t common : common_terms_) is_counted[common] = true;
    is_leader_ = first_of_each_kind(scoring_, is_counted, most_alike_, 1);
  });
  SortedList& sorted = sorted_[std::ranges::lower_bound(common_terms_, term) - common_terms_.begin()];
  std::call_once(sorted.is_made, [&] {
    std::ranges::copy_if(list(term), std::back_inserter(sorted.postings),
                         [this](Posting posting) { return is_leader_[posting.document]; });
    std::ranges::sort(sorted.postings, std::greater(), &Posting::value);
  });
  return sorted.postings;
}

}  // namespace breakeven::tfidf
