#include <thrust/execution_policy.h>
#include <thrust/gather.h>

#include "harness/runtime/cuda.hpp"
#include "impls/recode/bench/peers/library_gather.hpp"

#if __has_include(<cub/device/device_transform.cuh>)
#include <cub/device/device_transform.cuh>

namespace breakeven::recode {
namespace {

struct Lookup32 {
  __device__ std::uint32_t operator()(std::uint32_t reference) const { return __ldg(map + reference); }

  const std::uint32_t* map;
};

}  // namespace

std::string cub_transform_obstacle() { return ""; }

void enqueue_cub_transform(const std::uint32_t* map, Source source, Destination destination, StreamHandle stream) {
  check_cuda(cub::DeviceTransform::Transform(source.words, destination.words, static_cast<std::int64_t>(source.size),
                                             Lookup32{map}, stream),
             "running CUB's DeviceTransform");
}

}  // namespace breakeven::recode
#else
namespace breakeven::recode {

std::string cub_transform_obstacle() { return "the CUB of this build's CUDA toolkit has no DeviceTransform"; }

void enqueue_cub_transform(const std::uint32_t*, Source, Destination, StreamHandle) {
  throw InputError(cub_transform_obstacle());
}

}  // namespace breakeven::recode
#endif

namespace breakeven::recode {

void enqueue_thrust_gather(const std::uint32_t* map, Source source, Destination destination, StreamHandle stream) {
  thrust::gather(thrust::cuda::par_nosync.on(stream), source.words, source.words + source.size, map, destination.words);
}

}  // namespace breakeven::recode
