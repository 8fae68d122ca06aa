// Stands in for the CUDA sources in a build without the CUDA toolkit.
#include "harness/runtime/gpu.hpp"
#include "impls/ssi/core/backends.hpp"

namespace breakeven::ssi {

std::unique_ptr<Trainer> make_cuda_paper(const Documents& /*documents*/, std::span<const Link> /*links*/,
                                         const Options& /*options*/) {
  throw InputError(gpu::select(0));
}

std::unique_ptr<Trainer> make_cuda_tuned(const Documents& /*documents*/, std::span<const Link> /*links*/,
                                         const Options& /*options*/) {
  throw InputError(gpu::select(0));
}

}  // namespace breakeven::ssi
