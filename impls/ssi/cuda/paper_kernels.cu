// An iteration, which trains on one triple, has 24 blocks of 64 threads. The paper's GPU had no atomics.
#include <bit>

#include "harness/runtime/kernel.cuh"
#include "impls/ssi/cuda/paper_kernels.hpp"

namespace breakeven::ssi::paper {
namespace {

constexpr unsigned block_threads = 64;
constexpr unsigned blocks_an_iteration = 3 * parts_a_document;
constexpr unsigned columns_a_thread = 4;

__constant__ Entry constant_memory[constant_bytes / sizeof(Entry)];

template <bool in_constant>
__device__ Entry entry_at(const Package& package, unsigned index) {
  return in_constant ? constant_memory[index] : package.global[index];
}

template <bool in_constant>
__device__ Extent extent_of(const Package& package, unsigned document) {
  if (!package.has_header) return package.extents[document];
  const Entry header = entry_at<in_constant>(package, document);
  return {header.index, __float_as_uint(header.weight)};
}

/// Returns this thread's column number `k`, clamped to the row. Loads then need no branch, and are in flight together.
__device__ unsigned column_or_last(unsigned first, unsigned k, DeviceModel model) {
  return min(first + k * block_threads, model.stride - 1);
}

/// Calls `body(k, column)` for this thread's columns from `first` on.
template <class Body>
__device__ void for_own_columns(unsigned first, DeviceModel model, Body body) {
#pragma unroll
  for (unsigned k = 0; k < columns_a_thread; ++k) {
    if (const unsigned column = first + k * block_threads; column < model.stride) body(k, column);
  }
}

/// A block multiplies one part of one document with U.
template <bool in_constant>
__global__ void paper_forward(const __grid_constant__ Package package, DeviceModel model, float* partial) {
  const Extent extent = extent_of<in_constant>(package, blockIdx.x / parts_a_document);
  const unsigned part = blockIdx.x % parts_a_document;
  const unsigned begin = extent.first + extent.size * part / parts_a_document;
  const unsigned end = extent.first + extent.size * (part + 1) / parts_a_document;
  for (unsigned first = threadIdx.x; first < model.stride; first += columns_a_thread * block_threads) {
    float sums[columns_a_thread] = {};
#pragma unroll 8
    for (unsigned i = begin; i < end; ++i) {
      const Entry entry = entry_at<in_constant>(package, i);
      const float* row = model.row(entry.index);
#pragma unroll
      for (unsigned k = 0; k < columns_a_thread; ++k) sums[k] += entry.weight * row[column_or_last(first, k, model)];
    }
    for_own_columns(first, model,
                    [&](unsigned k, unsigned column) { partial[blockIdx.x * model.stride + column] = sums[k]; });
  }
}

/// Adds up the parts of each semantic vector, and b.
__global__ void paper_reduce(const float* partial, DeviceModel model, unsigned documents, float* semantic) {
  const std::size_t document = thread_index() / model.stride;
  const std::size_t column = thread_index() % model.stride;
  if (document >= documents) return;
  float sum = model.bias()[column];
  for (unsigned part = 0; part < parts_a_document; ++part)
    sum += partial[(document * parts_a_document + part) * model.stride + column];
  semantic[thread_index()] = sum;
}

/// Returns the document's first entry whose word is at least `word`.
template <bool in_constant>
__device__ unsigned first_from(const Package& package, Extent extent, std::uint64_t word) {
  unsigned low = extent.first;
  for (unsigned high = low + extent.size; low < high;) {
    const unsigned middle = (low + high) / 2;
    if (entry_at<in_constant>(package, middle).index < word) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// The three documents share words, so a block takes a range of words and not a part of one document. Without atomics,
/// iterations that run at once race on purpose.
template <bool in_constant, bool atomics>
__global__ void paper_backward(const __grid_constant__ Package package, Gradients gradients, DeviceModel model,
                               bool bias) {
  const unsigned rank = blockIdx.x / blocks_an_iteration;
  const unsigned range = blockIdx.x % blocks_an_iteration;
  // This is the place of set bit number `rank`: of the iterations 0b1010, rank 0 is iteration 1, and rank 1 is 3.
  const unsigned iteration = __fns(gradients.iterations, 0, static_cast<int>(rank) + 1);
  const auto* constants = reinterpret_cast<const float*>(constant_memory) + gradients.offset / sizeof(float);
  const auto border = [&](unsigned r) { return std::uint64_t{model.words} * r / blocks_an_iteration; };

  for (unsigned role = 0; role < 3; ++role) {
    const Extent extent = extent_of<in_constant>(package, 3 * iteration + role);
    const unsigned begin = first_from<in_constant>(package, extent, border(range));
    const unsigned end = first_from<in_constant>(package, extent, border(range + 1));
    for (unsigned first = threadIdx.x; first < model.stride; first += columns_a_thread * block_threads) {
      float gradient[columns_a_thread] = {};
      for_own_columns(first, model, [&](unsigned k, unsigned column) {
        const unsigned at = (3 * rank + role) * model.stride + column;
        gradient[k] = gradients.global != nullptr ? gradients.global[at] : constants[at];
      });
      const auto add_to = [&](float* row, float weight) {
        if constexpr (atomics) {
          for_own_columns(first, model,
                          [&](unsigned k, unsigned column) { atomicAdd(&row[column], weight * gradient[k]); });
        } else {
          float before[columns_a_thread] = {};
#pragma unroll
          for (unsigned k = 0; k < columns_a_thread; ++k) before[k] = row[column_or_last(first, k, model)];
          for_own_columns(first, model,
                          [&](unsigned k, unsigned column) { row[column] = before[k] + weight * gradient[k]; });
        }
      };
      if (bias && range == 0) add_to(model.bias(), 1);
      for (unsigned i = begin; i < end; ++i) {
        const Entry entry = entry_at<in_constant>(package, i);
        add_to(model.row(entry.index), entry.weight);
      }
    }
  }
}

}  // namespace

void copy_to_constant(std::size_t offset, const void* source, std::size_t bytes, cudaStream_t stream) {
  check_cuda(cudaMemcpyToSymbolAsync(constant_memory, source, bytes, offset, cudaMemcpyHostToDevice, stream),
             "a copy to constant memory");
}

void forward(const Package& package, DeviceModel model, float* partial, float* semantic, cudaStream_t stream) {
  launch("paper_forward", package.global == nullptr ? paper_forward<true> : paper_forward<false>,
         {package.iterations * blocks_an_iteration, block_threads}, stream, package, model, partial);
  const unsigned documents = 3 * package.iterations;
  launch("paper_reduce", paper_reduce, threads_for(documents * model.stride, block_threads), stream, partial, model,
         documents, semantic);
}

void backward(const Package& package, Gradients gradients, DeviceModel model, bool bias, bool atomics,
              cudaStream_t stream) {
  const auto from_constant = atomics ? paper_backward<true, true> : paper_backward<true, false>;
  const auto from_global = atomics ? paper_backward<false, true> : paper_backward<false, false>;
  launch("paper_backward", package.global == nullptr ? from_constant : from_global,
         {std::popcount(gradients.iterations) * blocks_an_iteration, block_threads}, stream, package, gradients, model,
         bias);
}

}  // namespace breakeven::ssi::paper
