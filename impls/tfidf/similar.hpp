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

/// How alike two rows are. `dot` is the paper's score: their dot product, which favours rows with a few large weights.
/// `cosine` divides that by both rows' lengths, so equal rows score exactly 1, and no others score more.
enum class Score { cosine, dot };

/// For each document, the others that score highest with it: best first, ties by order, and none with a score of zero.
struct Neighbours {
  std::size_t most = 0;  ///< for each document
  std::vector<Neighbour> all;
  std::vector<std::uint32_t> counts;

  std::span<const Neighbour> of(std::size_t document) const { return {all.data() + document * most, counts[document]}; }
};

/// Finds up to `most` neighbours for each row of the matrix. Zero threads means all.
///
/// It walks an inverted index with one row of sums for each thread or block, so the dense matrix never exists. Sums are
/// in double precision and in the order of the terms, so every backend gives the same bits.
Neighbours find_similar(const Matrix& matrix, std::size_t most, Backend backend, int threads = 0,
                        Score score = Score::cosine);

}  // namespace breakeven::tfidf
