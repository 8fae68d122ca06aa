#pragma once

#include <algorithm>

#include "harness/runtime/kernel.cuh"
#include "impls/recode/cuda/kernels.hpp"

namespace breakeven::recode {

inline unsigned grid_for(std::size_t work, std::size_t work_per_block, std::size_t most_blocks = any_blocks) {
  return static_cast<unsigned>(std::clamp<std::size_t>(divide_up(work, work_per_block), 1, most_blocks));
}

/// Keeps the first fault of the column, which is the lowest.
__device__ inline void report(const Task& task, Fault fault) {
  // The plain read spares most atomics, at which the threads would queue in a column that is all faults.
  if (fault < *static_cast<volatile Fault*>(task.fault) && atomicMin(task.fault, fault) == no_fault) *task.faulted = 1;
}

/// Returns the reference if it is in the map. Otherwise it reports a fault and returns 0, which is safe to look up.
__device__ inline std::uint32_t checked(const Task& task, std::uint32_t reference, std::size_t index) {
  if (reference <= task.last_entry) return reference;
  report(task, outside_map(task.first_position + index));
  return 0;
}

__device__ inline uint4 checked(const Task& task, uint4 four, std::size_t index) {
  if (max(max(four.x, four.y), max(four.z, four.w)) <= task.last_entry) return four;
  return {checked(task, four.x, index), checked(task, four.y, index + 1), checked(task, four.z, index + 2),
          checked(task, four.w, index + 3)};
}

}  // namespace breakeven::recode
