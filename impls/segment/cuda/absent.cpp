// Stands in for the CUDA sources in a build without the CUDA toolkit.
#include "harness/runtime/error.hpp"
#include "harness/runtime/gpu.hpp"
#include "impls/segment/core/paper_batch.hpp"

namespace breakeven::segment {

std::unique_ptr<BatchCutter> make_cuda_batch_cutter(const PaperTrie& /*trie*/, const Options& /*options*/) {
  throw InputError(gpu::select(0));
}

std::unique_ptr<DeviceEngine> make_device_engine(const Dictionary& /*dictionary*/, const Options& /*options*/) {
  throw InputError(gpu::select(0));
}

}  // namespace breakeven::segment
