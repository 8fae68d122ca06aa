#pragma once

#include "harness/runtime/kernel.cuh"

namespace breakeven {

/// Keeps atomics on common counters from queueing in L2. The first counters to claim each slot, which are mostly the
/// common ones, are counted in shared memory, at two words a slot. A block must add fewer than 2^32 times.
template <class Total>
class BlockCounters {
 public:
  __device__ BlockCounters(std::uint32_t* shared, std::uint32_t slots, Total* totals)
      : owners_(shared), slots_(slots), totals_(totals) {
    for (std::uint32_t i = threadIdx.x; i < slots; i += blockDim.x) owners_[i] = nobody, owners_[slots + i] = 0;
    __syncthreads();
  }

  __device__ void add(std::uint32_t counter) const {
    const std::uint32_t slot = __umulhi(counter * 0x9e3779b1, slots_);
    // An owner never changes, so a stale read only leads to the exchange.
    std::uint32_t owner = *static_cast<volatile std::uint32_t*>(&owners_[slot]);
    if (owner == nobody) owner = atomicCAS(&owners_[slot], nobody, counter);
    if (owner == counter || owner == nobody) {
      atomicAdd(&owners_[slots_ + slot], 1U);
    } else {
      atomic_add(&totals_[counter], Total{1});
    }
  }

  __device__ void flush() const {
    __syncthreads();
    for (std::uint32_t i = threadIdx.x; i < slots_; i += blockDim.x) {
      if (owners_[i] != nobody) atomic_add(&totals_[owners_[i]], Total{owners_[slots_ + i]});
    }
  }

 private:
  static constexpr std::uint32_t nobody = 0xffffffff;
  std::uint32_t* owners_;
  std::uint32_t slots_;
  Total* totals_;
};

}  // namespace breakeven
