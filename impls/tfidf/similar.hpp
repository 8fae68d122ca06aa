#pragma once

#include <span>
#include <vector>

#include "harness/runtime/backend.hpp"
#include "impls/tfidf/matrix.hpp"

namespace breakeven::tfidf {

struct Neighbour {
  std::uint32_t document;
  double score;
};

/// For each document, the others whose rows have the largest dot product with its own: best first, ties by order, and
/// none with a score of zero.
struct Neighbours {
  std::size_t most = 0;  ///< for each document
  std::vector<Neighbour> all;
  std::vector<std::uint32_t> counts;

  std::span<const Neighbour> of(std::size_t document) const { return {all.data() + document * most, counts[document]}; }
};

/// Walks an inverted index with one row of sums for each thread or block, so the dense matrix never exists. Sums are
/// in double precision and in the order of the terms, so every backend gives the same bits. Zero threads means all.
Neighbours find_similar(const Matrix& matrix, std::size_t most, Backend backend, int threads = 0);

}  // namespace breakeven::tfidf
