// The paper's kernels. A block takes a text, and each of its threads takes some of the text's fragments.
#include "harness/runtime/cuda/block.cuh"
#include "impls/segment/cuda/paper_kernels.hpp"

namespace breakeven::segment {
namespace {

constexpr unsigned most_text_threads = 1024;
constexpr unsigned pack_threads = 256;

/// Reads the trie's three arrays through the texture cache.
struct TextureView {
  const cudaTextureObject_t* textures;
  std::uint32_t size;

  __device__ std::uint32_t base(std::uint32_t state) const { return tex1Dfetch<std::uint32_t>(textures[0], state); }
  __device__ std::uint32_t check(std::uint32_t state) const { return tex1Dfetch<std::uint32_t>(textures[1], state); }
  __device__ std::uint8_t flags(std::uint32_t state) const { return tex1Dfetch<std::uint8_t>(textures[2], state); }
};

/// Returns a view of the trie's arrays for this cache. For shared memory, a barrier must follow before they are read.
template <Cache cache>
__device__ auto arrays_of(const PaperJob& job) {
  if constexpr (cache == Cache::texture) {
    return TextureView{job.textures, job.trie.size};
  } else if constexpr (cache == Cache::global) {
    return job.trie;
  } else {
    extern __shared__ std::uint32_t shared[];
    const std::uint32_t size = job.trie.size;
    auto* const states = reinterpret_cast<std::uint8_t*>(shared + 2 * size);
    for (std::uint32_t i = threadIdx.x; i < size; i += blockDim.x) {
      shared[i] = job.trie.bases[i];
      shared[size + i] = job.trie.checks[i];
      states[i] = job.trie.states[i];
    }
    return PaperTrieView{shared, shared + size, states, size};
  }
}

/// Returns where a text's terms buffer starts.
__device__ std::size_t buffer_of(const PaperJob& job, std::uint32_t text) {
  return std::size_t{job.fragments[job.text_fragments[text]]} * job.terms_a_code;
}

/// Cuts texts into their terms buffers. With `counts`, it counts in a frequency table too: the paper's Algorithm 1.
template <Cache cache, bool counts>
__global__ void __launch_bounds__(most_text_threads) segment_paper_cut(const __grid_constant__ PaperJob job) {
  __shared__ std::uint32_t size;
  const auto trie = arrays_of<cache>(job);
  std::uint32_t* const table = job.tables + std::size_t{blockIdx.x} * job.trie.table_size();
  for (std::uint32_t text = blockIdx.x; text < job.texts; text += gridDim.x) {
    if (threadIdx.x == 0) size = 0;
    __syncthreads();
    const std::size_t buffer = buffer_of(job, text);
    const auto put = [&](Term term, std::uint32_t count) {
      const std::size_t place = buffer + atomicAdd(&size, 1U);
      job.buffers[place] = term;
      if (counts) job.buffer_counts[place] = count;
    };
    for (std::uint32_t f = job.text_fragments[text] + threadIdx.x; f < job.text_fragments[text + 1]; f += blockDim.x) {
      cut_fragment(trie, job.rules, job.codes, job.fragments[f], job.fragments[f + 1],
                   [&](Term term, std::uint32_t place) {
                     if (counts && place != no_place) {
                       atomicAdd(&table[place], 1U);
                     } else {
                       put(term, 1);
                     }
                   });
    }
    __syncthreads();
    for (std::uint32_t place = threadIdx.x; counts && place < job.trie.table_size(); place += blockDim.x) {
      const std::uint32_t count = table[place];
      if (count == 0) continue;
      put({job.trie.term_at(place), 0}, count);
      table[place] = 0;
    }
    __syncthreads();
    if (threadIdx.x == 0) job.buffer_sizes[text] = size;
  }
}

/// Each thread compares its equal share of a text's terms with the current one, and the block then moves on together.
__global__ void __launch_bounds__(most_text_threads) segment_paper_count(const __grid_constant__ PaperJob job) {
  const std::uint32_t text = blockIdx.x;
  const Term* const terms = job.buffers + buffer_of(job, text);
  std::uint32_t* const counts = job.buffer_counts + buffer_of(job, text);
  const std::uint32_t size = job.buffer_sizes[text];
  const std::uint32_t share = (size + blockDim.x - 1) / blockDim.x;
  const std::uint32_t first = threadIdx.x * share;
  const std::uint32_t end = min(first + share, size);
  for (std::uint32_t i = first; i < end; ++i) counts[i] = 1;
  __syncthreads();
  for (std::uint32_t current = 0; current < size; ++current) {
    if (counts[current] == 0) continue;
    const Term term = terms[current];
    for (std::uint32_t i = max(first, current + 1); i < end; ++i) {
      if (!is_same_term(job.codes, term, terms[i])) continue;
      counts[i] = 0;
      atomicAdd(&counts[current], 1U);
    }
    __syncthreads();
  }
}

__global__ void segment_paper_pack(const __grid_constant__ PaperJob job, bool with_counts) {
  __shared__ std::uint32_t start;
  const std::uint32_t text = blockIdx.x;
  const std::size_t buffer = buffer_of(job, text);
  const std::uint32_t size = job.buffer_sizes[text];
  const auto is_kept = [&](std::uint32_t i) { return !with_counts || job.buffer_counts[buffer + i] > 0; };
  std::uint32_t own = 0;
  for (std::uint32_t i = threadIdx.x; i < size; i += blockDim.x) own += is_kept(i) ? 1 : 0;
  const BlockSum<std::uint32_t> kept = block_sum(own);
  if (threadIdx.x == 0) job.ranges[text] = {start = atomicAdd(job.total, kept.total), kept.total};
  __syncthreads();
  for (std::uint32_t i = threadIdx.x, place = start + kept.before; i < size; i += blockDim.x) {
    if (!with_counts) {
      job.terms[start + i] = job.buffers[buffer + i];
    } else if (is_kept(i)) {
      job.terms[place] = job.buffers[buffer + i];
      job.counts[place++] = job.buffer_counts[buffer + i];
    }
  }
}

template <bool counts>
auto cut_kernel(Cache cache) {
  return cache == Cache::texture  ? segment_paper_cut<Cache::texture, counts>
         : cache == Cache::global ? segment_paper_cut<Cache::global, counts>
                                  : segment_paper_cut<Cache::shared, counts>;
}

}  // namespace

void cut_texts(const PaperJob& job, bool and_count, cudaStream_t stream) {
  const Grid grid{job.blocks, job.threads, job.cache == Cache::shared ? job.trie.size * paper_slot_bytes : 0};
  launch("the paper's segmentation", and_count ? cut_kernel<true>(job.cache) : cut_kernel<false>(job.cache), grid,
         stream, job);
}

void count_terms(const PaperJob& job, cudaStream_t stream) {
  launch("the paper's statistics", segment_paper_count, {job.texts, job.threads}, stream, job);
}

void pack_terms(const PaperJob& job, bool with_counts, cudaStream_t stream) {
  launch("packing terms", segment_paper_pack, {job.texts, pack_threads}, stream, job, with_counts);
}

}  // namespace breakeven::segment
