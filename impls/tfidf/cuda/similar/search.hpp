#pragma once

#include "harness/runtime/cuda.hpp"
#include "impls/tfidf/core/scoring.hpp"

namespace breakeven::tfidf {

/// Rows in GPU memory.
struct DeviceRows {
  std::uint32_t size;
  const std::uint64_t* offsets;
  const std::uint32_t* columns;
  const float* values;
  const double* squares;  ///< each row's dot product with itself, or null for Score::dot
};

/// A search in GPU memory. A kernel takes the queries whose count is `open_query`.
struct DeviceSearch {
  DeviceRows queries;
  DeviceRows corpus;
  std::uint32_t most;
  bool skips_own;
  double least_score;
  const std::uint64_t* posting_offsets;
  const Posting* postings;
  Neighbour* neighbours;
  std::uint32_t* counts;
};

inline constexpr std::uint32_t open_query = ~0U;
/// The count of a query that needs only the head of a very long list, which the CPU's search finds without a pass.
inline constexpr std::uint32_t query_for_the_host = ~1U;

/// Counts the postings that a query's terms have.
struct Visits {
  std::uint64_t all = 0;
  std::uint64_t in_short_lists = 0;

  BREAKEVEN_HOST_DEVICE void add(std::uint32_t postings, std::uint32_t documents) {
    constexpr std::uint32_t documents_a_posting = 8;
    all += postings;
    in_short_lists += postings < documents / documents_a_posting ? postings : 0;
  }

  /// Whether nearly all are in lists that name many of the documents. Visiting those for each query would make the
  /// search quadratic.
  BREAKEVEN_HOST_DEVICE bool suit_the_host() const {
    constexpr std::uint32_t most_times_the_others = 64;
    constexpr std::uint32_t too_few_to_matter = 1024;
    return all / most_times_the_others > in_short_lists + too_few_to_matter;
  }
};

/// The limits of the tuned kernel: a query's terms, its neighbours, and the corpus's rows and entries.
inline constexpr std::uint32_t most_tuned_terms = 256;
inline constexpr std::uint32_t most_tuned_neighbours = 128;
inline constexpr std::size_t most_tuned_rows_or_entries = std::size_t{1} << 31;

/// Adds every product in double precision. It needs plain Postings and no entries of the corpus, and waits.
void search_plainly(const DeviceSearch& search, cudaStream_t stream);

/// Needs ScaledPostings, with their `largest` values, and a counter that is zero. It leaves long queries open.
void search_by_estimates(const DeviceSearch& search, const float* largest, std::uint32_t* next_query,
                         cudaStream_t stream);

}  // namespace breakeven::tfidf
