// Stands in for the CUDA engines in a build without the CUDA toolkit.
#include "harness/runtime/gpu.hpp"
#include "impls/recode/core/backends.hpp"

namespace breakeven::recode {

std::unique_ptr<DeviceEngine> make_cuda_paper(const Options& /*options*/) { throw InputError(gpu::select(0)); }
std::unique_ptr<DeviceEngine> make_cuda_tuned(const Options& /*options*/) { throw InputError(gpu::select(0)); }

}  // namespace breakeven::recode
