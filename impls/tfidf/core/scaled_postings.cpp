#include "impls/tfidf/core/scaled_postings.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <atomic>
#include <bit>
#include <utility>

#include "harness/runtime/host/interner.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::tfidf {
namespace {

bool has_safe_values(Rows rows, const std::vector<double>& squares, int threads) {
  constexpr std::size_t longest_row = std::size_t{1} << 20;
  constexpr double range = 1e15;
  std::atomic<bool> can = true;
  const auto check = [&](std::size_t first, std::size_t count) {
    for (std::size_t row = first; row < first + count; ++row) {
      const double scale = scale_of(squares, row);
      const std::span columns(rows.columns + rows.offsets[row], rows.columns + rows.offsets[row + 1]);
      const auto is_in_range = [&](float value) { return value * scale >= 1 / range && value * scale <= range; };
      if (columns.size() > longest_row || !std::ranges::is_sorted(columns) ||
          !std::ranges::all_of(std::span(rows.values + rows.offsets[row], columns.size()), is_in_range))
        can = false;
    }
  };
  constexpr std::size_t rows_a_task = 1024;
  parallel_for(rows.size(), rows_a_task, check, threads);
  return can;
}

/// Marks the columns that can add to a score, or none if all can. Where rows are compared with each other, a column
/// that only one has cannot. So the lines of a template, which differ in a number each, are of one kind.
std::vector<bool> shared_columns(const Scoring& scoring, int threads) {
  if (!scoring.skips_own || !scoring.is_among_queries()) return {};
  const Rows& rows = scoring.corpus;
  std::vector<std::atomic<std::uint32_t>> counts(rows.width);
  const auto count_to_two = [&](std::size_t first, std::size_t count) {
    for (const std::uint32_t column :
         std::span(rows.columns + rows.offsets[first], rows.columns + rows.offsets[first + count])) {
      if (counts[column].load(std::memory_order_relaxed) < 2) ++counts[column];
    }
  };
  constexpr std::size_t rows_a_task = 1024;
  parallel_for(rows.size(), rows_a_task, count_to_two, threads);
  std::vector<bool> is_shared(rows.width);
  for (std::size_t column = 0; column < rows.width; ++column) is_shared[column] = counts[column] >= 2;
  return is_shared;
}

}  // namespace

bool can_estimate(const Scoring& scoring, int threads) {
  return has_safe_values(scoring.corpus, scoring.squares, threads) &&
         (scoring.is_among_queries() || has_safe_values(scoring.queries, scoring.query_squares, threads));
}

std::vector<bool> first_of_each_kind(const Scoring& scoring, const std::vector<bool>& is_counted, std::size_t most,
                                     int threads) {
  const Rows& rows = scoring.corpus;
  using Key = std::vector<std::uint64_t>;
  const auto make_key = [&](std::size_t row, Key& key) {
    key.assign(1, scoring.squares.empty() ? 0 : std::bit_cast<std::uint64_t>(scoring.squares[row]));
    for (std::size_t entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
      if (is_counted.empty() || is_counted[rows.columns[entry]])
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
  hwy::Sorter()(hashed.data(), hashed.size(), hwy::SortAscending());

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

// The query itself may be one of the equal rows, so one more is kept.
ScaledPostings::ScaledPostings(const Scoring& scoring, std::size_t most, int threads)
    : Postings(scoring.corpus, threads,
               first_of_each_kind(scoring, shared_columns(scoring, threads), most + 1, threads)),
      largest(scoring.corpus.width) {
  std::vector<double> scales(scoring.corpus.size());
  for (std::size_t row = 0; row < scales.size(); ++row) scales[row] = scale_of(scoring.squares, row);
  const auto scale = [&](std::size_t first, std::size_t count) {
    for (std::size_t term = first; term < first + count; ++term) {
      for (Posting& posting : std::span(all.data() + offsets[term], all.data() + offsets[term + 1])) {
        posting.value = static_cast<float>(posting.value * scales[posting.document]);
        largest[term] = std::max(largest[term], posting.value);
      }
    }
  };
  constexpr std::size_t terms_a_task = 1024;
  parallel_for(largest.size(), terms_a_task, scale, threads);
}

}  // namespace breakeven::tfidf
