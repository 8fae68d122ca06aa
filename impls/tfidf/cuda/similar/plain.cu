// A block scores one document at a time against all others, term by term. A term's postings name each document once, so
// the sums need no atomics.
#include "harness/runtime/cuda/block.cuh"
#include "harness/runtime/device_array.hpp"
#include "impls/tfidf/cuda/similar/search.hpp"

namespace breakeven::tfidf {
namespace {

constexpr unsigned similarity_block_threads = 256;
constexpr std::size_t blocks_a_multiprocessor = 8;
/// A block's row of sums lies in shared memory up to this size.
constexpr std::size_t most_shared_bytes = 56 << 10;
/// Larger rows lie in global memory, and the number of blocks is cut to keep them all within this.
constexpr std::size_t most_scratch_bytes = std::size_t{1} << 30;

struct TermList {
  const Posting* postings;
  std::uint32_t size;
  float value;
};

/// Adds the document's dot product with every document to `sums`. The whole block calls it.
__device__ void add_up(const DeviceSearch& search, std::uint32_t document, double* sums) {
  __shared__ TermList lists[similarity_block_threads];
  const std::uint64_t end = search.queries.offsets[document + 1];
  for (std::uint64_t first = search.queries.offsets[document]; first < end; first += similarity_block_threads) {
    if (const std::uint64_t entry = first + threadIdx.x; entry < end) {
      const std::uint64_t* offsets = search.posting_offsets + search.queries.columns[entry];
      lists[threadIdx.x] = {search.postings + offsets[0], std::uint32_t(offsets[1] - offsets[0]),
                            search.queries.values[entry]};
    }
    __syncthreads();
    for (unsigned term = 0; term < similarity_block_threads && first + term < end; ++term) {
      const TermList list = lists[term];
#pragma unroll 4
      for (std::uint32_t i = threadIdx.x; i < list.size; i += similarity_block_threads) {
        const Posting posting = list.postings[i];
        sums[posting.document] += static_cast<double>(list.value) * posting.value;
      }
      __syncthreads();
    }
  }
}

/// Turns this thread's own sums into cosines.
__device__ void divide_by_lengths(const DeviceSearch& search, std::uint32_t document, double* sums) {
  const double square = search.queries.squares[document];
  for (std::size_t other = threadIdx.x; other < search.corpus.size; other += similarity_block_threads) {
    if (sums[other] != 0) sums[other] = cosine(sums[other], square, search.corpus.squares[other]);
  }
}

__device__ Neighbour best_of_warp(Neighbour own) {
  for (unsigned step = warp_threads / 2; step > 0; step /= 2) {
    const Neighbour other{__shfl_xor_sync(whole_warp, own.document, step),
                          __shfl_xor_sync(whole_warp, own.score, step)};
    if (ranks_before(other, own)) own = other;
  }
  return own;
}

/// `all_sums` has a row for each block, or is null if a row fits shared memory.
__global__ void __launch_bounds__(similarity_block_threads) find_neighbours(DeviceSearch search, double* all_sums) {
  extern __shared__ uint4 shared_memory[];
  __shared__ Neighbour warp_bests[similarity_block_threads / warp_threads];
  double* sums = all_sums == nullptr ? reinterpret_cast<double*>(shared_memory)
                                     : all_sums + std::size_t{blockIdx.x} * search.corpus.size;
  for (std::size_t document = blockIdx.x; document < search.queries.size; document += gridDim.x) {
    // Thread 0 writes the count, so all must have read it first.
    if (__syncthreads_or(search.counts[document] != open_query) != 0) continue;
    for (std::size_t other = threadIdx.x; other < search.corpus.size; other += similarity_block_threads)
      sums[other] = 0;
    add_up(search, document, sums);
    if (search.corpus.squares != nullptr) divide_by_lengths(search, document, sums);

    // Each thread keeps the best of its own sums, and looks again once that has been taken.
    const auto best_of_own = [&] {
      Neighbour best{0, 0};
      for (std::size_t other = threadIdx.x; other < search.corpus.size; other += similarity_block_threads) {
        if (!(search.skips_own && other == document) && sums[other] > best.score)
          best = {static_cast<std::uint32_t>(other), sums[other]};
      }
      return best;
    };
    Neighbour own = best_of_own();
    std::uint32_t count = 0;
    for (; count < search.most; ++count) {
      const Neighbour in_warp = best_of_warp(own);
      if (lane_index() == 0) warp_bests[threadIdx.x / warp_threads] = in_warp;
      __syncthreads();
      const Neighbour best = best_of_warp(warp_bests[lane_index() % (similarity_block_threads / warp_threads)]);
      __syncthreads();
      if (best.score == 0 || best.score < search.least_score) break;
      if (best.document % similarity_block_threads != threadIdx.x) continue;
      search.neighbours[document * search.most + count] = best;
      sums[best.document] = 0;
      own = best_of_own();
    }
    if (threadIdx.x == 0) search.counts[document] = count;
  }
}

}  // namespace

void search_plainly(const DeviceSearch& search, cudaStream_t stream) {
  const std::size_t queries = search.queries.size;
  const std::size_t row_bytes = search.corpus.size * sizeof(double);
  const bool in_shared_memory = row_bytes <= most_shared_bytes;
  const std::size_t resident_blocks = blocks_a_multiprocessor * device_attribute(cudaDevAttrMultiProcessorCount);
  const std::size_t blocks =
      in_shared_memory ? std::min<std::size_t>(queries, INT32_MAX)
                       : std::clamp<std::size_t>(most_scratch_bytes / row_bytes, 1, std::min(resident_blocks, queries));
  DeviceArray<double> sums;
  launch("find_neighbours", find_neighbours, {blocks, similarity_block_threads, in_shared_memory ? row_bytes : 0},
         stream, search, sums.reserve(in_shared_memory ? 0 : blocks * search.corpus.size));
  synchronize(stream);
}

}  // namespace breakeven::tfidf
