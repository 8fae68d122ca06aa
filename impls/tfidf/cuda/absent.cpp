// Stands in for the CUDA sources in a build without the CUDA toolkit.
#include "harness/runtime/gpu.hpp"
#include "impls/tfidf/core/backends.hpp"
#include "impls/tfidf/core/scoring.hpp"

namespace breakeven::tfidf {

std::unique_ptr<Engine> make_cuda_paper(const Options& /*options*/) { throw InputError(gpu::select(0)); }
std::unique_ptr<DeviceEngine> make_cuda_tuned(const Options& /*options*/) { throw InputError(gpu::select(0)); }

void download(const DeviceMatrix& /*source*/, Matrix& /*destination*/, StreamHandle /*stream*/) {
  throw InputError(gpu::select(0));
}

std::vector<std::uint32_t> find_similar_on_gpu(const Scoring& /*scoring*/, const TunedIndex& /*tuned_index*/,
                                               int /*threads*/, Neighbours& /*result*/) {
  throw InputError(gpu::select(0));
}

}  // namespace breakeven::tfidf
