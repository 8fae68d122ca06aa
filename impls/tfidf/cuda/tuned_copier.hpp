#pragma once

#include <optional>

#include "harness/runtime/pipeline.hpp"

namespace breakeven::tfidf {

/// Copies between the GPU and memory that is not pinned, through small pinned buffers on several threads. CUDA's own
/// copy of such memory uses one thread. Each call waits for `stream` first, and then for its copy.
class StagedCopier {
 public:
  explicit StagedCopier(int threads) : threads_(threads) {}

  void download(void* to, const void* from, std::size_t bytes, cudaStream_t stream);
  void upload(void* to, const void* from, std::size_t bytes, cudaStream_t stream);

 private:
  int threads_;
  /// Each is made when it is first needed, since most jobs upload nothing here and some download nothing.
  std::optional<StagedPipeline> downloads_;
  std::optional<StagedPipeline> uploads_;
};

}  // namespace breakeven::tfidf
