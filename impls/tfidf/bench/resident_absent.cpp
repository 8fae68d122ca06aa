// Stands in for resident.cpp in a build without the CUDA toolkit.
#include "harness/runtime/gpu.hpp"
#include "impls/tfidf/bench/instance.hpp"

namespace breakeven::tfidf {

std::unique_ptr<Instance> make_resident_instance(const Job& /*job*/, StreamHandle /*stream*/) {
  throw InputError(gpu::select(0));
}

}  // namespace breakeven::tfidf
