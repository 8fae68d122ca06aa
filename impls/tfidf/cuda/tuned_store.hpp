#pragma once

#include <vector>

#include "harness/runtime/pipeline.hpp"
#include "impls/tfidf/cuda/tuned_matrix.hpp"

namespace breakeven::tfidf {

/// Keeps raw rows until the frequencies are final. Those that outgrow the GPU wait in the host matrix's own arrays.
class RowStore {
 public:
  explicit RowStore(EngineState& state) : state_(state) {}

  void clear();

  /// The rows from the corpus's document `first` on, with room for `count`.
  RowStoreView rows_from(std::size_t first, std::size_t count);
  void make_room(std::size_t more_entries);

  /// The documents' rows that are on the GPU take this much of it.
  std::size_t device_bytes(std::size_t documents) const;

  /// Moves the rows up to the corpus's document `end` to the host.
  void park(std::size_t end, Matrix& matrix);
  bool has_parked() const { return !batches_.empty(); }
  std::size_t host_bytes() const { return parked_lengths_.bytes(); }

  /// Brings the parked rows back batch by batch, and leaves the finished ones in their place.
  void write_parked(MatrixWriter& writer, Weigher weigher, Matrix& matrix);

 private:
  struct Batch {
    std::size_t first_row;
    std::size_t rows;
    std::size_t first_entry;
    std::size_t entries;
  };

  EngineState& state_;
  DeviceArray<std::uint32_t> terms_;
  DeviceArray<std::uint32_t> counts_;
  DeviceArray<std::uint64_t> starts_;
  DeviceArray<std::uint32_t> lengths_;
  std::vector<Batch> batches_;
  HostArray<std::uint32_t> parked_lengths_;
  std::size_t parked_entries_ = 0;
};

/// Brings matrices to memory that is not pinned, through small pinned buffers on several threads.
class StagedDownload {
 public:
  explicit StagedDownload(int threads);

  /// Waits for the stream, and for the copy.
  void operator()(const DeviceMatrix& source, Matrix& destination, cudaStream_t stream);

 private:
  template <class T>
  void fetch(HostArray<T>& array, const T* source, std::size_t count);

  StagedPipeline pipeline_;
};

void download_terms(const DeviceMatrix& source, Matrix& destination, cudaStream_t stream);

}  // namespace breakeven::tfidf
