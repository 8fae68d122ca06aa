#pragma once

#include <cmath>

#include "impls/tfidf/similar.hpp"

namespace breakeven::tfidf {

/// The order of neighbours: by falling score, and then by document.
BREAKEVEN_HOST_DEVICE inline bool ranks_before(const Neighbour& a, const Neighbour& b) {
  return a.score != b.score ? a.score > b.score : a.document < b.document;
}

/// The cosine of two rows, from their dot product and each one's dot product with itself. For equal rows the three are
/// the same number, and the root of a rounded square is exact, so the result is exactly 1.
BREAKEVEN_HOST_DEVICE inline double cosine(double dot, double square, double other_square) {
  const double quotient = dot / sqrt(square * other_square);
  return quotient < 1 ? quotient : 1;
}

/// A search, with what the host has prepared for it.
struct Scoring {
  Rows queries;
  Postings postings;
  std::size_t documents;
  /// Each row's dot product with itself. Both are empty for Score::dot.
  std::vector<double> query_squares;
  std::vector<double> squares;
  double least_score;
  bool skips_own;
};

/// Fills `result`, whose arrays have their sizes already.
void find_similar_on_gpu(const Scoring& scoring, Neighbours& result);

}  // namespace breakeven::tfidf
