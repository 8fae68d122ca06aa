// Products of sparse and dense rows. A warp takes a piece, and each lane eight of up to 256 columns at a time.
#include <cuda_fp16.h>

#include "impls/ssi/cuda/tuned_kernels.cuh"

namespace breakeven::ssi::tuned {
namespace {

constexpr unsigned block_warps = 8;
constexpr unsigned product_block_threads = block_warps * warp_threads;
constexpr unsigned blocks_a_multiprocessor = 4;
constexpr unsigned columns_a_warp = 8 * warp_threads;

struct Eight {
  float4 low;
  float4 high;
};

/// A lane's two groups of four columns, placed so that the warp's loads are contiguous. A lane past the row's end
/// loads what its neighbour does, which costs nothing and needs no branch.
template <class Element>
struct Columns;

template <>
struct Columns<float> {
  using Loaded = Eight;

  __device__ Columns(unsigned start, unsigned dimensions)
      : low(start + 4 * lane_index()), high(low + 4 * warp_threads), last((dimensions - 1) / 4 * 4) {}

  __device__ Loaded load(const float* row) const {
    return {__ldg(reinterpret_cast<const float4*>(row + min(low, last))),
            __ldg(reinterpret_cast<const float4*>(row + min(high, last)))};
  }
  __device__ static Eight widen(Loaded loaded) { return loaded; }

  unsigned low, high, last;
};

template <>
struct Columns<__half> {
  using Loaded = uint4;

  __device__ Columns(unsigned start, unsigned dimensions)
      : low(start + 8 * lane_index()), high(low + 4), last((dimensions - 1) / 8 * 8) {}

  __device__ Loaded load(const __half* row) const {
    return __ldg(reinterpret_cast<const uint4*>(row + min(low, last)));
  }
  __device__ static Eight widen(Loaded loaded) {
    const auto pair = [](const unsigned& bits) { return __half22float2(reinterpret_cast<const __half2&>(bits)); };
    const float2 a = pair(loaded.x), b = pair(loaded.y), c = pair(loaded.z), d = pair(loaded.w);
    return {{a.x, a.y, b.x, b.y}, {c.x, c.y, d.x, d.y}};
  }

  unsigned low, high, last;
};

template <class Element>
__device__ void add_eight(float* row, Columns<Element> columns, unsigned dimensions, float factor, Eight values) {
  if (columns.low < dimensions) add_to(row + columns.low, factor, values.low);
  if (columns.high < dimensions) add_to(row + columns.high, factor, values.high);
}

/// Copies the piece's wanted entries to shared memory, and returns their number. Entries are read only once, so they
/// are loaded with a streaming hint, which leaves the caches to the dense rows.
template <class Wanted>
__device__ unsigned stage(const Pieces& pieces, Piece piece, Entry* staged, Wanted is_wanted) {
  constexpr unsigned rounds = piece_entries / warp_threads;
  Entry entries[rounds];
  bool wanted[rounds];
#pragma unroll
  for (unsigned k = 0; k < rounds; ++k) {
    const std::uint64_t at = piece.first + min(k * warp_threads + lane_index(), piece.size - 1);
    entries[k] = {__ldcs(pieces.indices + at), __ldcs(pieces.weights + at)};
  }
#pragma unroll
  for (unsigned k = 0; k < rounds; ++k)
    wanted[k] = is_wanted(entries[k].index) && k * warp_threads + lane_index() < piece.size;
  __syncwarp();
  unsigned size = 0;
#pragma unroll
  for (unsigned k = 0; k < rounds; ++k) {
    const unsigned lanes = __ballot_sync(whole_warp, wanted[k]);
    if (wanted[k]) staged[size + rank_among(lanes)] = entries[k];
    size += __popc(lanes);
  }
  __syncwarp();
  return size;
}

/// Calls `body(piece, staged)` for this warp's pieces. It returns how many dense rows it multiplied, for the tally.
template <class Body>
__device__ void for_each_piece(const Pieces& pieces, Tally* tally, Body body) {
  __shared__ Entry staged[block_warps][piece_entries];
  const std::uint32_t count = *pieces.count;
  std::uint64_t rows = 0;
  for (std::size_t i = warp_index(); i < count; i += thread_count() / warp_threads)
    rows += body(pieces.pieces[i], staged[threadIdx.x / warp_threads]);
  if (lane_index() == 0 && rows > 0) atomic_add(&tally->rows, rows);
}

template <class Element, bool only_moved>
__global__ void __launch_bounds__(product_block_threads, blocks_a_multiprocessor)
    tuned_multiply(Batch batch, Pieces pieces, Product product, DeviceModel model) {
  const auto* in = static_cast<const Element*>(product.in);
  for_each_piece(pieces, batch.tally, [&](Piece piece, Entry* staged) {
    const unsigned size =
        stage(pieces, piece, staged, [&](std::uint32_t row) { return !only_moved || batch.moved[row] == batch.stamp; });
    if (size == 0) return size;
    // Pad the entries to a multiple of rows_in_flight, with weights of zero: 6 entries get 2 more.
    if (lane_index() < (0U - size) % rows_in_flight) staged[size + lane_index()] = {staged[size - 1].index, 0};
    __syncwarp();
    for (unsigned start = 0; start < model.dimensions; start += columns_a_warp) {
      const Columns<Element> columns(start, model.dimensions);
      Eight sums{};
      for (unsigned i = 0; i < size; i += rows_in_flight) {
        typename Columns<Element>::Loaded rows[rows_in_flight];
#pragma unroll
        for (unsigned k = 0; k < rows_in_flight; ++k)
          rows[k] = columns.load(in + std::size_t{staged[i + k].index} * model.stride);
#pragma unroll
        for (unsigned k = 0; k < rows_in_flight; ++k) {
          const Eight row = columns.widen(rows[k]);
          accumulate(sums.low, staged[i + k].weight, row.low);
          accumulate(sums.high, staged[i + k].weight, row.high);
        }
      }
      add_eight(product.out + std::size_t{piece.dense_row} * model.stride, columns, model.dimensions, product.factor,
                sums);
    }
    return size;
  });
}

__global__ void __launch_bounds__(product_block_threads, blocks_a_multiprocessor)
    tuned_scatter(Batch batch, Pieces pieces, DeviceModel model, float rate) {
  for_each_piece(pieces, batch.tally, [&](Piece piece, Entry* staged) {
    if (batch.moved[piece.dense_row] != batch.stamp) return 0U;
    const unsigned size = stage(pieces, piece, staged, [](std::uint32_t) { return true; });
    for (unsigned start = 0; start < model.dimensions; start += columns_a_warp) {
      const Columns<float> columns(start, model.dimensions);
      const Eight gradient = columns.load(batch.gradients + std::size_t{piece.dense_row} * model.stride);
      for (unsigned i = 0; i < size; ++i)
        add_eight(model.row(staged[i].index), columns, model.dimensions, rate * staged[i].weight, gradient);
    }
    return size;
  });
}

struct alignas(8) FourHalves {
  __half2 low;
  __half2 high;
};

__global__ void tuned_narrow(const float4* values, std::size_t count, FourHalves* halves) {
  if (thread_index() >= count) return;
  const float4 four = __ldcs(values + thread_index());
  halves[thread_index()] = {__floats2half2_rn(four.x, four.y), __floats2half2_rn(four.z, four.w)};
}

/// Only the GPU knows how many pieces there are, so the warps that it holds at once share them.
Grid grid_for(const Pieces& pieces) {
  const std::size_t resident = blocks_a_multiprocessor * device_attribute(cudaDevAttrMultiProcessorCount);
  return {std::min(resident, divide_up(pieces.most, block_warps)), product_block_threads};
}

}  // namespace

void multiply(const Batch& batch, const Pieces& pieces, Product product, DeviceModel model, cudaStream_t stream) {
  const auto of_halves = product.only_moved ? tuned_multiply<__half, true> : tuned_multiply<__half, false>;
  const auto of_floats = product.only_moved ? tuned_multiply<float, true> : tuned_multiply<float, false>;
  launch("tuned_multiply", product.in_is_half ? of_halves : of_floats, grid_for(pieces), stream, batch, pieces, product,
         model);
}

void scatter(const Batch& batch, const Pieces& pieces, DeviceModel model, float rate, cudaStream_t stream) {
  launch("tuned_scatter", tuned_scatter, grid_for(pieces), stream, batch, pieces, model, rate);
}

void narrow(const float* values, std::size_t count, void* halves, cudaStream_t stream) {
  launch("tuned_narrow", tuned_narrow, threads_for(count / 4), stream, reinterpret_cast<const float4*>(values),
         count / 4, static_cast<FourHalves*>(halves));
}

}  // namespace breakeven::ssi::tuned
