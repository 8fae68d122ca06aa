#pragma once

#include "harness/runtime/kernel.cuh"

/// Sums over a warp or a block whose size is chosen at run time, which CUB's block algorithms do not allow.
namespace breakeven {

__device__ inline unsigned lane_index() { return threadIdx.x % warp_threads; }

/// How many of `lanes` come before this one.
__device__ inline unsigned rank_among(unsigned lanes) { return __popc(lanes & ((1U << lane_index()) - 1)); }

template <class T>
__device__ T warp_inclusive_sum(T value) {
#pragma unroll
  for (unsigned step = 1; step < warp_threads; step *= 2) {
    const T before = __shfl_up_sync(whole_warp, value, step);
    if (lane_index() >= step) value += before;
  }
  return value;
}

/// Adds all lanes' amounts to a counter, and returns where each lane's share starts. The whole warp calls it. One
/// address takes about one atomic a nanosecond, however many multiprocessors want it.
template <class T>
__device__ T warp_reserve(T* counter, std::type_identity_t<T> amount) {
  if (__ballot_sync(whole_warp, amount != 0) == 0) return 0;
  const T inclusive = warp_inclusive_sum(amount);
  T start = 0;
  if (lane_index() == warp_threads - 1) start = atomic_add(counter, inclusive);
  return __shfl_sync(whole_warp, start, warp_threads - 1) + inclusive - amount;
}

template <class T>
struct BlockSum {
  T before;  ///< of the threads below this one
  T total;
};

/// All threads call it. A barrier must lie between two calls for one type.
template <class T>
__device__ BlockSum<T> block_sum(T value) {
  __shared__ T warp_totals[warp_threads];
  const T inclusive = warp_inclusive_sum(value);
  if (blockDim.x == warp_threads) return {inclusive - value, __shfl_sync(whole_warp, inclusive, warp_threads - 1)};
  const unsigned warp = threadIdx.x / warp_threads;
  if (lane_index() == warp_threads - 1) warp_totals[warp] = inclusive;
  __syncthreads();
  const T own = lane_index() < blockDim.x / warp_threads ? warp_totals[lane_index()] : 0;
  const T running = warp_inclusive_sum(own);
  return {__shfl_sync(whole_warp, running - own, warp) + inclusive - value,
          __shfl_sync(whole_warp, running, warp_threads - 1)};
}

}  // namespace breakeven
