// Stands in for resident.cpp in a build without the CUDA toolkit.
#include "harness/runtime/gpu.hpp"
#include "impls/recode/bench/instance.hpp"

namespace breakeven::recode {

std::unique_ptr<Instance> make_resident_instance(const Case& /*c*/, const Job& /*job*/, const Work& /*work*/,
                                                 StreamHandle /*stream*/) {
  throw InputError(gpu::select(0));
}

}  // namespace breakeven::recode
