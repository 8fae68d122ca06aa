// Stands in for the CUDA sources in a build without the CUDA toolkit.
#include "harness/runtime/gpu.hpp"
#include "impls/bzip2/core/backends.hpp"

namespace breakeven::bzip2 {

std::unique_ptr<BlockDecoder> make_cuda_decoder(std::size_t /*batch_blocks*/) { throw InputError(gpu::select(0)); }

}  // namespace breakeven::bzip2
