#pragma once

#include <algorithm>

#include "harness/runtime/cuda.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven {

/// The mask that names all lanes of a warp.
inline constexpr unsigned whole_warp = 0xffffffff;
inline constexpr unsigned warp_threads = 32;

/// Return this thread's place in a one-dimensional grid, and the number of threads in that grid.
__device__ inline std::size_t thread_index() { return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline std::size_t thread_count() { return std::size_t{gridDim.x} * blockDim.x; }

/// Adds `amount` to the counter, and returns its value before.
__device__ inline std::uint32_t atomic_add(std::uint32_t* counter, std::uint32_t amount) {
  return atomicAdd(counter, amount);
}

/// The same for std::uint64_t, which is not the type that CUDA declares its atomics for.
__device__ inline std::uint64_t atomic_add(std::uint64_t* counter, std::uint64_t amount) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(counter), amount);
}

/// Stores `value` if the word holds `expected`. Returns what the word held before.
__device__ inline std::uint64_t atomic_swap_if(std::uint64_t* word, std::uint64_t expected, std::uint64_t value) {
  return atomicCAS(reinterpret_cast<unsigned long long*>(word), expected, value);
}

/// The shape of a launch: its blocks, the threads of each, and the dynamic shared memory of each.
struct Grid {
  std::size_t blocks;
  unsigned threads;
  std::size_t shared_bytes = 0;
};

/// Returns a grid with a thread for each of `count` items. The last block may have threads to spare.
inline Grid threads_for(std::size_t count, unsigned threads = 256) { return {divide_up(count, threads), threads}; }

/// Shared memory and L1 are the same storage. This asks that `percent` of it be shared memory while `kernel` runs. A
/// block that needs more still gets it. Throws a CudaError with `name` if CUDA refuses.
template <class Kernel>
void prefer_shared_percent(const char* name, Kernel* kernel, int percent) {
  check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, percent), name);
}

/// Enqueues `kernel(arguments...)` on `stream`, unless the grid has no blocks. Throws a CudaError with `name` if the
/// launch is refused. A fault while the kernel runs is thrown by the next wait.
template <class... Parameters, class... Arguments>
void launch(const char* name, void (*kernel)(Parameters...), Grid grid, cudaStream_t stream, Arguments... arguments) {
  if (grid.blocks == 0) return;
  constexpr std::size_t shared_bytes_unasked = 40 << 10;
  if (grid.shared_bytes > shared_bytes_unasked) {
    const auto bytes = static_cast<int>(grid.shared_bytes);
    check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes), name);
  }
  kernel<<<static_cast<unsigned>(grid.blocks), grid.threads, grid.shared_bytes, stream>>>(arguments...);
  check_launch(name);
}

}  // namespace breakeven
