#pragma once

#include <optional>

#include "harness/runtime/pipeline.hpp"

namespace breakeven {

/// Copies between the GPU and memory that is not pinned, through small pinned buffers on several threads. CUDA's own
/// copy of such memory uses one thread. Each call waits for `stream` first, and then for its copy.
class StagedCopier {
 public:
  /// The copies are timed under `phase`, which must outlive the copier.
  StagedCopier(int threads, const PhaseLabel& phase) : threads_(threads), labels_{phase, phase, phase, phase} {}

  void download(void* to, const void* from, std::size_t bytes, cudaStream_t stream);
  void upload(void* to, const void* from, std::size_t bytes, cudaStream_t stream);

 private:
  int threads_;
  StagedPipeline::Labels labels_;
  /// Each is made when it is first needed, since a caller may copy only one way, or not at all.
  std::optional<StagedPipeline> downloads_;
  std::optional<StagedPipeline> uploads_;
};

}  // namespace breakeven
