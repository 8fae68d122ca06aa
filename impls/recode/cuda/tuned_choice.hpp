#pragma once

#include "harness/runtime/host_buffer.hpp"
#include "impls/recode/cuda/kernels.hpp"
#include "impls/recode/recode.hpp"

namespace breakeven::recode {

/// Picks and launches the tuned kernel that suits a task's widths, alignment and map.
class KernelChoice {
 public:
  explicit KernelChoice(Lookup lookup);

  /// For a whole column in device memory. It may take scratch memory and wait for the stream.
  void launch_resident(const Task& task, cudaStream_t stream);

  /// For a chunk in device memory; safe from several threads.
  void launch_chunk(const Task& task, cudaStream_t stream) const { launch(task, any_blocks, stream); }

  /// For columns in pinned host memory.
  void launch_zero_copy(const Task& task, cudaStream_t stream) const;

  std::size_t working_bytes() const { return scratch_.size() + sample_.size(); }

 private:
  void launch(const Task& task, std::size_t most_blocks, cudaStream_t stream) const;
  bool prefers_shared(const Task& task) const;
  bool may_partition(const Task& task) const;
  /// Waits for the stream.
  std::span<const std::uint32_t> sample_of(Source source, cudaStream_t stream);
  bool reserve_scratch(std::size_t bytes);

  Lookup lookup_;
  std::size_t multiprocessors_;
  std::size_t shared_bytes_;
  std::size_t l2_bytes_;
  DeviceBuffer scratch_;
  Event scratch_free_{cudaEventDisableTiming};
  HostBuffer sample_;
};

}  // namespace breakeven::recode
