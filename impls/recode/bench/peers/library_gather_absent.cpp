// Stands in for library_gather.cu in a build without the CUDA toolkit.
#include "harness/runtime/gpu.hpp"
#include "impls/recode/bench/peers/library_gather.hpp"

namespace breakeven::recode {

std::string cub_transform_obstacle() { return ""; }

void enqueue_cub_transform(const std::uint32_t* /*map*/, Source /*source*/, Destination /*destination*/,
                           StreamHandle /*stream*/) {
  throw InputError(gpu::select(0));
}

void enqueue_thrust_gather(const std::uint32_t* /*map*/, Source /*source*/, Destination /*destination*/,
                           StreamHandle /*stream*/) {
  throw InputError(gpu::select(0));
}

}  // namespace breakeven::recode
