#include "impls/tfidf/cpu/tuned_similar_index.hpp"

#include <algorithm>
#include <bit>

#include "harness/runtime/host/interner.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/cpu/tuned_similar_scan.hpp"

namespace breakeven::tfidf {
namespace {

/// Returns whether each row is among the first `most` of its kind. Rows of one kind have the same length, and the same
/// entries in the columns that `counts`.
template <class Counts>
std::vector<bool> first_of_each_kind(const Scoring& scoring, const Counts& counts, std::size_t most, int threads) {
  const Rows& rows = scoring.corpus;
  using Key = std::vector<std::uint64_t>;
  const auto make_key = [&](std::size_t row, Key& key) {
    key.assign(1, scoring.squares.empty() ? 0 : std::bit_cast<std::uint64_t>(scoring.squares[row]));
    for (std::size_t entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
      if (counts(rows.columns[entry]))
        key.push_back(std::uint64_t{rows.columns[entry]} << 32 | std::bit_cast<std::uint32_t>(rows.values[entry]));
    }
  };
  // Each row's number lies below 32 bits of its hash, so sorting brings each kind together, in the order of its rows.
  std::vector<std::uint64_t> hashed(rows.size());
  const auto hash = [&](std::size_t first, std::size_t count) {
    Key key;
    for (std::size_t row = first; row < first + count; ++row) {
      make_key(row, key);
      hashed[row] = quick_hash({reinterpret_cast<const char*>(key.data()), key.size() * sizeof(key[0])}) << 32 | row;
    }
  };
  constexpr std::size_t rows_a_task = 1024;
  parallel_for(rows.size(), rows_a_task, hash, threads);
  std::ranges::sort(hashed);

  std::vector<bool> is_first(rows.size(), true);
  Key kind;
  Key key;
  for (auto first = hashed.begin(), end = first; first != hashed.end(); first = end) {
    end = std::find_if(first, hashed.end(), [&](std::uint64_t each) { return each >> 32 != *first >> 32; });
    if (std::cmp_less_equal(end - first, most)) continue;
    // The kind in the middle is nearly always the only one. A row of another is kept, which is never wrong.
    make_key(static_cast<std::uint32_t>(first[(end - first) / 2]), kind);
    std::size_t met = 0;
    for (const std::uint64_t each : std::span(first, end)) {
      make_key(static_cast<std::uint32_t>(each), key);
      if (key == kind && ++met > most) is_first[static_cast<std::uint32_t>(each)] = false;
    }
  }
  return is_first;
}

std::size_t least_common_for(std::size_t documents) {
  // Visiting a list of this many postings takes about as long as computing a few scores.
  constexpr std::size_t shortest = 512;
  return std::max(shortest, documents / 16);
}

}  // namespace

SimilarityIndex::SimilarityIndex(const Scoring& scoring, std::size_t most, int threads)
    : scoring_(scoring),
      most_alike_(most + 1),  // the query itself may be one of them
      least_common_(least_common_for(scoring.corpus.size())),
      postings_(scoring.corpus, threads,
                first_of_each_kind(
                    scoring, [](std::uint32_t) { return true; }, most_alike_, threads)),
      largest_(scoring.corpus.width) {
  std::vector<double> scales(scoring.corpus.size());
  for (std::size_t row = 0; row < scales.size(); ++row) scales[row] = scale_of(scoring.squares, row);
  const auto scale = [&](std::size_t first, std::size_t count) {
    for (std::size_t term = first; term < first + count; ++term) {
      for (std::size_t at = postings_.offsets[term]; at < postings_.offsets[term + 1]; ++at) {
        Posting& posting = postings_.all[at];
        posting.value = static_cast<float>(posting.value * scales[posting.document]);
        largest_[term] = std::max(largest_[term], posting.value);
      }
    }
  };
  constexpr std::size_t terms_a_task = 1024;
  parallel_for(largest_.size(), terms_a_task, scale, threads);
  for (std::size_t term = 0; term < largest_.size(); ++term) {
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
    is_leader_ = first_of_each_kind(
        scoring_, [this](std::uint32_t column) { return is_common(column); }, most_alike_, 1);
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
