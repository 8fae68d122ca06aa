#pragma once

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

/// `result` has its sizes already.
void find_similar_on_gpu(const Matrix& matrix, const Postings& postings, Neighbours& result);

}  // namespace breakeven::tfidf
