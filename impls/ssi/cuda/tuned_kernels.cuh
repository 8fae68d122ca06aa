#pragma once

#include "harness/runtime/cuda/block.cuh"
#include "impls/ssi/cuda/tuned_kernels.hpp"

namespace breakeven::ssi::tuned {

__device__ inline std::size_t warp_index() { return thread_index() / warp_threads; }

/// Adds factor x value to four floats in global memory, each atomically. From Hopper on, it is one instruction.
__device__ inline void add_to(float* to, float factor, float4 value) {
  value = {factor * value.x, factor * value.y, factor * value.z, factor * value.w};
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12010
  asm volatile("red.global.add.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(to)), "f"(value.x),
               "f"(value.y), "f"(value.z), "f"(value.w));
#else
  atomicAdd(to, value.x);
  atomicAdd(to + 1, value.y);
  atomicAdd(to + 2, value.z);
  atomicAdd(to + 3, value.w);
#endif
}

__device__ inline void accumulate(float4& sum, float weight, float4 value) {
  sum = {sum.x + weight * value.x, sum.y + weight * value.y, sum.z + weight * value.z, sum.w + weight * value.w};
}

__device__ inline float4 four_at(const float* values) { return *reinterpret_cast<const float4*>(values); }

}  // namespace breakeven::ssi::tuned
