// The kernels for references of 32 bits: the published one, and two that take four references with each load.
#include "impls/recode/cuda/kernels.cuh"

namespace breakeven::recode {
namespace {

constexpr int block_threads = 256;
constexpr int shared_block_threads = 1024;
/// The vectors, of four references each, that a thread has under way when it reads the map from shared memory.
constexpr int shared_depth = 4;

__global__ void recode_scalar(Task task) {
  const std::size_t i = thread_index();
  if (i < task.source.size) task.destination.words[i] = task.map[checked(task, task.source.words[i], i)];
}

/// Each thread loads `depth` vectors before it uses the first. `read(reference)` looks one up. The column is loaded and
/// stored with streaming hints, which leave the caches to the map.
template <int depth, class Read>
__device__ void recode_vectors(const Task& task, Read read) {
  const auto* input = reinterpret_cast<const uint4*>(task.source.words);
  auto* output = reinterpret_cast<uint4*>(task.destination.words);
  const std::size_t vectors = task.source.size / 4;
  const std::size_t start = std::size_t{blockIdx.x} * blockDim.x * depth + threadIdx.x;
  for (std::size_t base = start; base < vectors; base += thread_count() * depth) {
    uint4 loaded[depth];
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      const std::size_t i = base + k * blockDim.x;
      if (i < vectors) loaded[k] = __ldcs(input + i);
    }
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      const std::size_t i = base + k * blockDim.x;
      if (i >= vectors) break;
      const uint4 four = checked(task, loaded[k], 4 * i);
      __stcs(output + i, uint4{read(four.x), read(four.y), read(four.z), read(four.w)});
    }
  }
  const std::size_t tail = 4 * vectors + thread_index();
  if (tail < task.source.size) task.destination.words[tail] = read(checked(task, task.source.words[tail], tail));
}

__global__ void __launch_bounds__(block_threads) recode_cached(Task task) {
  recode_vectors<1>(task, [&](std::uint32_t reference) { return __ldg(task.map + reference); });
}

__global__ void __launch_bounds__(shared_block_threads) recode_shared(Task task) {
  extern __shared__ std::uint32_t map[];
  for (std::uint32_t i = threadIdx.x; i <= task.last_entry; i += blockDim.x) map[i] = task.map[i];
  __syncthreads();
  recode_vectors<shared_depth>(task, [&](std::uint32_t reference) { return map[reference]; });
}

}  // namespace

void launch_scalar(const Task& task, cudaStream_t stream) {
  recode_scalar<<<grid_for(task.source.size, block_threads), block_threads, 0, stream>>>(task);
  check_launch("recode_scalar");
}

void launch_vector_cached(const Task& task, std::size_t most_blocks, cudaStream_t stream) {
  recode_cached<<<grid_for(task.source.size, 4 * block_threads, most_blocks), block_threads, 0, stream>>>(task);
  check_launch("recode_cached");
}

void launch_vector_shared(const Task& task, std::size_t blocks, cudaStream_t stream) {
  const int limit = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  check_cuda(cudaFuncSetAttribute(recode_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, limit),
             "raising the limit of shared memory");
  const unsigned grid = grid_for(task.source.size, 4 * shared_depth * shared_block_threads, blocks);
  recode_shared<<<grid, shared_block_threads, task.map_bytes(), stream>>>(task);
  check_launch("recode_shared");
}

}  // namespace breakeven::recode
