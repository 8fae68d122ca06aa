#pragma once

#include <cmath>

#include "impls/tfidf/similar.hpp"

namespace breakeven::tfidf {

struct alignas(8) Posting {
  std::uint32_t document;
  float value;
};

/// A matrix by columns.
struct Postings {
  explicit Postings(const Matrix& matrix);

  std::vector<std::uint64_t> offsets;
  HostArray<Posting> all;
};

BREAKEVEN_HOST_DEVICE inline bool ranks_before(const Neighbour& a, const Neighbour& b) {
  return a.score != b.score ? a.score > b.score : a.document < b.document;
}

/// The cosine of two rows, from their dot product and each one's dot product with itself. For equal rows the three are
/// the same number, and the root of a rounded square is exact, so the result is exactly 1.
BREAKEVEN_HOST_DEVICE inline double cosine(double dot, double square, double other_square) {
  const double quotient = dot / sqrt(square * other_square);
  return quotient < 1 ? quotient : 1;
}

/// `squares` has each row's dot product with itself, or is empty for Score::dot. `result` has its sizes already.
void find_similar_on_gpu(const Matrix& matrix, const Postings& postings, std::span<const double> squares,
                         Neighbours& result);

}  // namespace breakeven::tfidf
