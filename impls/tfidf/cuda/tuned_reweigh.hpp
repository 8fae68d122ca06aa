#pragma once

#include "impls/tfidf/core/weight.hpp"
#include "impls/tfidf/cuda/tuned_state.hpp"
#include "impls/tfidf/matrix.hpp"

namespace breakeven::tfidf {

/// Prunes and weighs a matrix of counts in GPU memory.
class DeviceReweigher {
 public:
  /// Returns each column's total count. It waits for the stream.
  std::vector<std::uint64_t> sum_columns(const DeviceMatrix& counts, cudaStream_t stream);

  /// Gives the matrix the rows that the plan leaves of it, as weights. Their entries go to the arrays of `room`, which
  /// must be as large as the matrix's. It waits for the stream before it enqueues its last kernel.
  void weigh_rows(DeviceMatrix& matrix, const WeighingPlan& plan, RowStoreView room, cudaStream_t stream);

 private:
  DeviceArray<std::uint64_t> totals_;
  DeviceArray<ColumnOfTerm> terms_;
  DeviceArray<std::uint64_t> row_offsets_;
  DeviceArray<std::byte> scratch_;
};

}  // namespace breakeven::tfidf
