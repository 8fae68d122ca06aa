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

/// Fills `result`, whose arrays have their sizes already. `squares` holds each row's dot product with itself, or is
/// empty for Score::dot.
void find_similar_on_gpu(const Matrix& matrix, const Postings& postings, std::span<const double> squares,
                         Neighbours& result);

}  // namespace breakeven::tfidf
