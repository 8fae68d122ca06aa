#pragma once

#include "impls/tfidf/core/scoring.hpp"

/// What the tuned searches share. They estimate scores in single precision, and compute exactly only those that may be
/// among the best.
namespace breakeven::tfidf {

/// Returns what a row's values are multiplied by: 1 over its length for the cosine, and otherwise 1.
inline double scale_of(const std::vector<double>& squares, std::size_t row) {
  return squares.empty() ? 1 : 1 / std::sqrt(squares[row]);
}

/// Returns whether estimates are safe: the columns rise, no row is very long, and all values are positive and far from
/// the ends of a float's range, so that no sum cancels, overflows or underflows.
bool can_estimate(const Scoring& scoring, int threads);

/// Returns whether each row of the corpus is among the first `most` of its kind. Rows of one kind have the same length,
/// and the same entries in the columns that are marked, or in all if `is_counted` is empty.
std::vector<bool> first_of_each_kind(const Scoring& scoring, const std::vector<bool>& is_counted, std::size_t most,
                                     int threads);

/// An inverted index whose values give a score by multiplying and adding alone. It leaves out rows that cannot be among
/// a query's `most` best, because enough rows before them score the same.
struct ScaledPostings : Postings {
  ScaledPostings(const Scoring& scoring, std::size_t most, int threads);

  /// The largest value of each column.
  std::vector<float> largest;
};

}  // namespace breakeven::tfidf
