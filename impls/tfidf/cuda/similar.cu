// A block scores one document at a time against all others, term by term. A term's postings name each document once, so
// the sums need no atomics.
#include "harness/runtime/cuda/block.cuh"
#include "harness/runtime/device_array.hpp"
#include "impls/tfidf/core/scoring.hpp"

namespace breakeven::tfidf {
namespace {

constexpr unsigned similarity_block_threads = 256;
constexpr std::size_t blocks_a_multiprocessor = 8;
/// A block's row of sums lies in shared memory up to this size.
constexpr std::size_t most_shared_bytes = 56 << 10;
/// Larger rows lie in global memory, and the number of blocks is cut to keep them all within this.
constexpr std::size_t most_scratch_bytes = std::size_t{1} << 30;

struct DeviceSearch {
  std::uint32_t queries;
  std::uint32_t documents;
  std::uint32_t most;
  bool skips_own;
  double least_score;
  const std::uint64_t* row_offsets;
  const std::uint32_t* columns;
  const float* values;
  const std::uint64_t* posting_offsets;
  const Posting* postings;
  const double* query_squares;  ///< each row's dot product with itself, or null for Score::dot
  const double* squares;
  double* sums;  ///< a row for each block, unless they fit shared memory
  Neighbour* neighbours;
  std::uint32_t* counts;
};

struct TermList {
  const Posting* postings;
  std::uint32_t size;
  float value;
};

/// Adds the document's dot product with every document to `sums`. The whole block calls it.
__device__ void add_up(const DeviceSearch& search, std::uint32_t document, double* sums) {
  __shared__ TermList lists[similarity_block_threads];
  const std::uint64_t end = search.row_offsets[document + 1];
  for (std::uint64_t first = search.row_offsets[document]; first < end; first += similarity_block_threads) {
    if (const std::uint64_t entry = first + threadIdx.x; entry < end) {
      const std::uint64_t* offsets = search.posting_offsets + search.columns[entry];
      lists[threadIdx.x] = {search.postings + offsets[0], std::uint32_t(offsets[1] - offsets[0]), search.values[entry]};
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
  const double square = search.query_squares[document];
  for (std::size_t other = threadIdx.x; other < search.documents; other += similarity_block_threads) {
    if (sums[other] != 0) sums[other] = cosine(sums[other], square, search.squares[other]);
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

__global__ void __launch_bounds__(similarity_block_threads) find_neighbours(DeviceSearch search) {
  extern __shared__ uint4 shared_memory[];
  __shared__ Neighbour warp_bests[similarity_block_threads / warp_threads];
  double* sums = search.sums == nullptr ? reinterpret_cast<double*>(shared_memory)
                                        : search.sums + std::size_t{blockIdx.x} * search.documents;
  for (std::size_t document = blockIdx.x; document < search.queries; document += gridDim.x) {
    for (std::size_t other = threadIdx.x; other < search.documents; other += similarity_block_threads) sums[other] = 0;
    add_up(search, document, sums);
    if (search.squares != nullptr) divide_by_lengths(search, document, sums);

    // Each thread keeps the best of its own sums, and looks again once that has been taken.
    const auto best_of_own = [&] {
      Neighbour best{0, 0};
      for (std::size_t other = threadIdx.x; other < search.documents; other += similarity_block_threads) {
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

void find_similar_on_gpu(const Scoring& scoring, int threads, Neighbours& result) {
  const Rows& queries = scoring.queries;
  const std::size_t documents = scoring.corpus.size();
  const Postings postings(scoring.corpus, threads);
  const std::size_t row_bytes = documents * sizeof(double);
  const bool in_shared_memory = row_bytes <= most_shared_bytes;
  const std::size_t resident_blocks = blocks_a_multiprocessor * device_attribute(cudaDevAttrMultiProcessorCount);
  const std::size_t blocks = in_shared_memory ? std::min<std::size_t>(queries.size(), INT32_MAX)
                                              : std::clamp<std::size_t>(most_scratch_bytes / row_bytes, 1,
                                                                        std::min(resident_blocks, queries.size()));

  const Stream owner;
  cudaStream_t stream = owner.get();
  const auto send = [stream](auto& array, const auto& host) { return array.assign(host.data(), host.size(), stream); };
  DeviceArray<std::uint64_t> row_offsets;
  DeviceArray<std::uint32_t> columns;
  DeviceArray<float> values;
  DeviceArray<std::uint64_t> posting_offsets;
  DeviceArray<Posting> all_postings;
  DeviceArray<double> query_squares;
  DeviceArray<double> row_squares;
  DeviceArray<double> sums;
  DeviceArray<Neighbour> neighbours;
  DeviceArray<std::uint32_t> counts;
  const bool is_cosine = !scoring.squares.empty();
  const DeviceSearch search{.queries = static_cast<std::uint32_t>(queries.size()),
                            .documents = static_cast<std::uint32_t>(documents),
                            .most = static_cast<std::uint32_t>(result.most),
                            .skips_own = scoring.skips_own,
                            .least_score = scoring.least_score,
                            .row_offsets = send(row_offsets, queries.offsets),
                            .columns = columns.assign(queries.columns, queries.entries(), stream),
                            .values = values.assign(queries.values, queries.entries(), stream),
                            .posting_offsets = send(posting_offsets, postings.offsets),
                            .postings = send(all_postings, postings.all),
                            .query_squares = is_cosine ? send(query_squares, scoring.query_squares) : nullptr,
                            .squares = is_cosine ? send(row_squares, scoring.squares) : nullptr,
                            .sums = sums.reserve(in_shared_memory ? 0 : blocks * documents),
                            .neighbours = neighbours.fill(result.all.size(), 0, stream),
                            .counts = counts.reserve(queries.size())};
  launch("find_neighbours", find_neighbours, {blocks, similarity_block_threads, in_shared_memory ? row_bytes : 0},
         stream, search);
  copy_async(result.all.data(), search.neighbours, result.all.size() * sizeof(Neighbour), stream);
  copy_async(result.counts.data(), search.counts, queries.size() * sizeof(std::uint32_t), stream);
  synchronize(stream);
}

}  // namespace breakeven::tfidf
