#pragma once

#include <vector>

#include "harness/runtime/cuda/staged_copier.hpp"
#include "impls/tfidf/cuda/tuned_matrix.hpp"

namespace breakeven::tfidf {

/// Keeps raw rows until the frequencies are final. Those that outgrow the GPU wait in the host matrix's own arrays.
class RowStore {
 public:
  RowStore(EngineState& state, StagedCopier& copier) : state_(state), copier_(copier) {}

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

  /// Into the array's end, from `first` on. The two types are of one size.
  template <class Host, class Device>
  void fetch_at(HostArray<Host>& array, std::size_t first, const Device* source, std::size_t count);
  template <class Device, class Host>
  Device* bring_back(DeviceArray<Device>& array, const Host* source, std::size_t count);

  EngineState& state_;
  StagedCopier& copier_;
  DeviceArray<std::uint32_t> terms_;
  DeviceArray<std::uint32_t> counts_;
  DeviceArray<std::uint64_t> starts_;
  DeviceArray<std::uint32_t> lengths_;
  std::vector<Batch> batches_;
  HostArray<std::uint32_t> parked_lengths_;
  std::size_t parked_entries_ = 0;
};

/// Brings a matrix to memory that is not pinned. Waits for the stream, and for the copy.
void download_staged(const DeviceMatrix& source, Matrix& destination, StagedCopier& copier, cudaStream_t stream);

void download_terms(const DeviceMatrix& source, Matrix& destination, cudaStream_t stream);

}  // namespace breakeven::tfidf
