#pragma once

#include "impls/tfidf/core/weight.hpp"
#include "impls/tfidf/cuda/tuned_sort.hpp"
#include "impls/tfidf/matrix.hpp"

namespace breakeven::tfidf {

struct alignas(16) TermInMatrix {
  std::uint32_t column;
  /// The share of all entries that lie in earlier columns, in units of 2^-32. It spreads a row's terms evenly.
  std::uint32_t position;
  float idf;
};

struct RowToWrite {
  std::uint64_t scratch_entry;  ///< for a row that is too long for shared memory
  std::uint32_t row;
};

/// Stage five: sorts the terms, and then weighs and sorts each row.
class MatrixWriter {
 public:
  explicit MatrixWriter(EngineState& state) : state_(state) {}

  /// Sorts the terms beside what the stream does next. It must have been given all, and no more than `most_terms`.
  void start_sorting(VocabularyView terms, std::size_t most_terms);

  /// Waits for such a sort and drops it, so that the vocabulary may change again.
  void stop_sorting();

  /// Fills in the matrix's terms. It needs the counters as the last chunk left them.
  void order_terms(VocabularyView terms, Weigher weigher, DeviceMatrix& matrix);

  /// Fills in the rest of the matrix, from `count` rows that have `entries` entries in all.
  void write_rows(RowStoreView rows, std::size_t count, std::size_t entries, Weigher weigher, DeviceMatrix& matrix);

 private:
  EngineState& state_;
  SideStream sorting_{"sorting"};
  bool is_sorting_ = false;
  VocabularySorter sorter_;
  DeviceArray<std::uint64_t> entries_before_;
  DeviceArray<TermInMatrix> described_;
  std::array<DeviceArray<RowToWrite>, row_classes> lists_;
  DeviceArray<std::uint32_t> long_row_scratch_;
  DeviceArray<std::byte> scratch_;
  DeviceArray<std::uint64_t> row_offsets_;
  DeviceArray<std::uint32_t> columns_;
  DeviceArray<float> values_;
  DeviceArray<std::uint32_t> frequencies_;
};

}  // namespace breakeven::tfidf
