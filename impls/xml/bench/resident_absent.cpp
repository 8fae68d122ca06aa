// Stands in for resident.cpp in a build without the CUDA toolkit.
#include "harness/runtime/error.hpp"
#include "harness/runtime/gpu.hpp"
#include "impls/xml/bench/instance.hpp"

namespace breakeven::xml {

std::unique_ptr<Instance> make_resident_instance(const Case& /*c*/, const Job& /*job*/, StreamHandle /*stream*/) {
  throw InputError(gpu::select(0));
}

}  // namespace breakeven::xml
