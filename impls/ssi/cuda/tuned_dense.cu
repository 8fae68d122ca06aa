// Both factors of a product are cut into tiles of 16 by 16 halves. A tile lies in memory as the instruction mma wants
// it in a warp's registers, 16 bytes for each lane. So one contiguous load fetches it, and no shared memory is needed.
#include <cuda_fp16.h>

#include "impls/ssi/cuda/tuned_dense.hpp"
#include "impls/ssi/cuda/tuned_kernels.cuh"

namespace breakeven::ssi::tuned {
namespace {

constexpr unsigned tile_side = 16;
/// A warp's part of the result, in tiles. Its sums take 112 registers, and two warps cover the usual 200 dimensions.
constexpr unsigned warp_rows = 2;
constexpr unsigned warp_columns = 7;
/// A block's part of the result is so many warps high and wide.
constexpr unsigned warps_down = 4;
constexpr unsigned warps_across = 2;
constexpr unsigned dense_block_threads = warps_down * warps_across * warp_threads;
/// A step adds the products of one column of the left factor's tiles. That factor comes from memory and not from a
/// cache, so it is loaded a whole stage of steps ahead.
constexpr unsigned stage_steps = 4;
/// Both sides of the block are padded with zeros to a multiple of this.
constexpr unsigned padding = warps_down * warp_rows * tile_side;
static_assert(padding % (stage_steps * tile_side) == 0);

constexpr std::uint32_t not_common = ~0U;

__host__ __device__ std::uint32_t padded_tiles(std::uint32_t side) {
  return (side + padding - 1) / padding * (padding / tile_side);
}

/// Returns the place of an element among the halves of a left factor that is `steps` tiles wide. Lane 4g + t holds the
/// columns 2t and 2t + 1 of row g, then those of row g + 8, and then both again eight columns on.
__device__ std::size_t left_place(std::uint32_t row, std::uint32_t column, std::uint32_t steps) {
  const std::size_t tile = std::size_t{row / tile_side} * steps + column / tile_side;
  const unsigned lane = row % 8 * 4 + column % 8 / 2;
  const unsigned pair = column % tile_side / 8 * 2 + row % tile_side / 8;
  return ((tile * warp_threads + lane) * 4 + pair) * 2 + column % 2;
}

/// Some rows of floats, each as long as the model's stride.
struct ChosenRows {
  float* rows;
  std::uint32_t stride;
  std::uint32_t count;
  /// Their numbers among `rows`, or null for the first `count`.
  const std::uint32_t* numbers = nullptr;
  /// If not null, a row counts as zeros unless it has the stamp here.
  const std::uint32_t* moved = nullptr;
  std::uint32_t stamp = 0;

  /// Returns null for a row that is only padding, or has not moved.
  __device__ float* operator[](std::uint32_t i) const {
    if (i >= count || (moved != nullptr && moved[i] != stamp)) return nullptr;
    return rows + std::size_t{numbers == nullptr ? i : numbers[i]} * stride;
  }
};

/// Writes a right factor. The instruction takes 8 columns, so a tile is multiplied in two parts. The first gets the
/// columns 0, 1, 4, 5, ... and the second the others, which leaves each lane with the sums of four columns in a row.
__global__ void tuned_lay_out(ChosenRows rows, std::size_t tiles, uint4* factor) {
  if (warp_index() >= tiles) return;
  const unsigned tiles_across = rows.stride / tile_side;
  const unsigned group = lane_index() / 4;
  const unsigned column = warp_index() % tiles_across * tile_side + group / 2 * 4 + group % 2;
  const auto first_row = static_cast<std::uint32_t>(warp_index() / tiles_across * tile_side + lane_index() % 4 * 2);
  const auto pair = [&](std::uint32_t row, unsigned at) {
    const float* upper = rows[row];
    const float* lower = rows[row + 1];
    const __half2 halves = __floats2half2_rn(upper != nullptr ? upper[at] : 0, lower != nullptr ? lower[at] : 0);
    return reinterpret_cast<const unsigned&>(halves);
  };
  factor[thread_index()] = {pair(first_row, column), pair(first_row + 8, column), pair(first_row, column + 2),
                            pair(first_row + 8, column + 2)};
}

/// Adds the product of a left tile and 8 columns of a right one. A lane's sums are two in row g, and two in row g + 8.
__device__ void multiply_add(float4& sums, uint4 left, unsigned upper, unsigned lower) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)
      : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(upper), "r"(lower));
#else
  const auto eight_deep = [&](unsigned top, unsigned bottom, unsigned right) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)
        : "r"(top), "r"(bottom), "r"(right));
  };
  eight_deep(left.x, left.y, upper);
  eight_deep(left.z, left.w, lower);
#endif
}

/// Adds scale x left x right to the rows `out`.
struct DenseProduct {
  const uint4* left;
  const uint4* right;
  std::uint32_t steps;
  ChosenRows out;
  float scale;

  __host__ __device__ unsigned tiles_across() const { return out.stride / tile_side; }
  __host__ __device__ unsigned blocks_across() const {
    return (tiles_across() + warps_across * warp_columns - 1) / (warps_across * warp_columns);
  }
  /// The stages of all the blocks' parts of the result.
  __host__ __device__ std::size_t stages() const {
    return std::size_t{padded_tiles(out.count) / (warps_down * warp_rows)} * blocks_across() * (steps / stage_steps);
  }
};

/// Does the steps from `first` to `end` for the warp's tiles, which start at this row and column of tiles.
__device__ void multiply_tiles(const DenseProduct& product, std::uint32_t row, unsigned column, std::uint32_t first,
                               std::uint32_t end) {
  const unsigned across = product.tiles_across();
  uint4 left[stage_steps][warp_rows];
  uint4 right[2][warp_columns];
  // A load past the last step or column repeats that one, which needs no branch.
  const auto load_left = [&](uint4* tiles, std::uint32_t step) {
#pragma unroll
    for (unsigned i = 0; i < warp_rows; ++i) {
      const std::size_t tile = std::size_t{row + i} * product.steps + min(step, end - 1);
      tiles[i] = __ldg(product.left + tile * warp_threads + lane_index());
    }
  };
  const auto load_right = [&](uint4* tiles, std::uint32_t step) {
    const uint4* start = product.right + std::size_t{min(step, end - 1)} * across * warp_threads + lane_index();
#pragma unroll
    for (unsigned j = 0; j < warp_columns; ++j) tiles[j] = __ldg(start + min(column + j, across - 1) * warp_threads);
  };

  load_right(right[0], first);
#pragma unroll
  for (unsigned k = 0; k < stage_steps; ++k) load_left(left[k], first + k);
  float4 sums[warp_rows][warp_columns][2]{};
  for (std::uint32_t step = first; step < end; step += stage_steps) {
#pragma unroll
    for (unsigned k = 0; k < stage_steps; ++k) {
      load_right(right[(k + 1) % 2], step + k + 1);
#pragma unroll
      for (unsigned j = 0; j < warp_columns; ++j) {
#pragma unroll
        for (unsigned i = 0; i < warp_rows; ++i) {
          multiply_add(sums[i][j][0], left[k][i], right[k % 2][j].x, right[k % 2][j].y);
          multiply_add(sums[i][j][1], left[k][i], right[k % 2][j].z, right[k % 2][j].w);
        }
      }
      load_left(left[k], step + k + stage_steps);
    }
  }

#pragma unroll
  for (unsigned i = 0; i < warp_rows; ++i) {
    float* upper = product.out[(row + i) * tile_side + lane_index() / 4];
    float* lower = product.out[(row + i) * tile_side + lane_index() / 4 + 8];
#pragma unroll
    for (unsigned j = 0; j < warp_columns; ++j) {
      if (column + j >= across) continue;
      const unsigned at = (column + j) * tile_side + lane_index() % 4 * 4;
      const float4 a = sums[i][j][0];
      const float4 b = sums[i][j][1];
      if (upper != nullptr) add_to(upper + at, product.scale, {a.x, a.y, b.x, b.y});
      if (lower != nullptr) add_to(lower + at, product.scale, {a.z, a.w, b.z, b.w});
    }
  }
}

/// The result has too few parts to give each multiprocessor its own. So each block takes an equal share of all the
/// stages, even where that starts or ends within a part, and adds its sums with atomics.
__global__ void __launch_bounds__(dense_block_threads, 1) tuned_multiply_dense(DenseProduct product) {
  const unsigned warp = threadIdx.x / warp_threads;
  const std::uint32_t part_stages = product.steps / stage_steps;
  const std::size_t end = product.stages() * (blockIdx.x + 1) / gridDim.x;
  for (std::size_t stage = product.stages() * blockIdx.x / gridDim.x; stage < end;) {
    const auto part = static_cast<std::uint32_t>(stage / part_stages);
    const auto first = static_cast<std::uint32_t>(stage % part_stages);
    const auto count = static_cast<std::uint32_t>(min(end - stage, std::size_t{part_stages - first}));
    const std::uint32_t row = (part / product.blocks_across() * warps_down + warp % warps_down) * warp_rows;
    const unsigned column = (part % product.blocks_across() * warps_across + warp / warps_down) * warp_columns;
    if (column < product.tiles_across())
      multiply_tiles(product, row, column, first * stage_steps, (first + count) * stage_steps);
    stage += count;
  }
}

/// Gives each word with enough documents a column in the block. `columns[words]` counts the words that want one.
__global__ void tuned_choose_words(std::uint32_t words, std::uint32_t least_documents, std::uint32_t most_columns,
                                   const std::uint64_t* counts, std::uint32_t* columns, std::uint32_t* common_words) {
  const auto word = static_cast<std::uint32_t>(thread_index());
  const bool is_common = word < words && counts[word] >= least_documents;
  const std::uint32_t column = warp_reserve(columns + words, is_common ? 1 : 0);
  const bool is_taken = is_common && column < most_columns;
  if (word < words) columns[word] = is_taken ? column : not_common;
  if (is_taken) common_words[column] = word;
}

/// A warp sends each entry of its document to the block and its transpose, or else to `rare`.
__global__ void tuned_split(SparseRows documents, const std::uint32_t* columns, std::uint32_t common_count,
                            __half* by_document, __half* by_word, SparseRows rare) {
  if (warp_index() >= documents.rows) return;
  const auto document = static_cast<std::uint32_t>(warp_index());
  const std::uint64_t end = documents.ends[document];
  std::uint64_t rare_end = documents.offsets[document];
  for (std::uint64_t first = rare_end; first < end; first += warp_threads) {
    const std::uint64_t at = min(first + lane_index(), end - 1);
    const Entry entry{documents.indices[at], documents.weights[at]};
    const std::uint32_t column = columns[entry.index];
    const bool is_rare = column == not_common && first + lane_index() < end;
    const unsigned rare_lanes = __ballot_sync(whole_warp, is_rare);
    if (is_rare) {
      rare.indices[rare_end + rank_among(rare_lanes)] = entry.index;
      rare.weights[rare_end + rank_among(rare_lanes)] = entry.weight;
    } else if (first + lane_index() < end) {
      by_document[left_place(document, column, padded_tiles(common_count))] = __float2half(entry.weight);
      by_word[left_place(column, document, padded_tiles(documents.rows))] = __float2half(entry.weight);
    }
    rare_end += __popc(rare_lanes);
  }
  if (lane_index() == 0) rare.ends[document] = rare_end;
}

/// Adds scale x left x in to out. `factor` is room for the halves of `in`.
void add_product(const uint4* left, ChosenRows in, ChosenRows out, float scale, DeviceArray<uint4>& factor,
                 cudaStream_t stream) {
  if (in.count == 0 || out.count == 0) return;
  const std::uint32_t steps = padded_tiles(in.count);
  const std::size_t tiles = std::size_t{steps} * (in.stride / tile_side);
  const DenseProduct product{left, factor.reserve(tiles * warp_threads), steps, out, scale};
  launch("tuned_lay_out", tuned_lay_out, threads_for(tiles * warp_threads), stream, in, tiles, factor.data());
  const std::size_t blocks = std::min<std::size_t>(product.stages(), device_attribute(cudaDevAttrMultiProcessorCount));
  launch("tuned_multiply_dense", tuned_multiply_dense, {blocks, dense_block_threads}, stream, product);
}

}  // namespace

SparseRows DenseBlock::take_common_words(SparseRows documents, std::size_t entries, std::uint32_t words,
                                         std::uint32_t least_documents, cudaStream_t stream) {
  documents_ = documents.rows;
  // The block and its transpose may each take an eighth of the memory. Asking is slow, so a block that was made before
  // is simply made again.
  const std::size_t column_bytes = std::size_t{padded_tiles(documents_)} * tile_side * sizeof(__half);
  const std::size_t room = common_count_ > 0 ? common_count_ : available_device_bytes() / 8 / column_bytes;
  const auto most_columns = static_cast<std::uint32_t>(std::min<std::size_t>(words, room));
  count_documents(documents, document_counts_.fill(words, 0, stream), stream);
  launch("tuned_choose_words", tuned_choose_words, threads_for(words), stream, words, least_documents, most_columns,
         document_counts_.data(), columns_.fill(words + 1, 0, stream), common_words_.reserve(most_columns));
  copy_async(&common_count_, columns_.data() + words, sizeof common_count_, stream);
  synchronize(stream);
  common_count_ = std::min(common_count_, most_columns);
  if (common_count_ == 0) return documents;

  const std::size_t size = std::size_t{padded_tiles(documents_)} * padded_tiles(common_count_) * warp_threads;
  const SparseRows rare{documents_, documents.offsets, rare_ends_.reserve(documents_), rare_words_.reserve(entries),
                        rare_weights_.reserve(entries)};
  launch("tuned_split", tuned_split, threads_for(std::size_t{documents_} * warp_threads), stream, documents,
         columns_.data(), common_count_, reinterpret_cast<__half*>(by_document_.fill(size, 0, stream)),
         reinterpret_cast<__half*>(by_word_.fill(size, 0, stream)), rare);
  return rare;
}

void DenseBlock::embed(const Batch& batch, DeviceModel model, cudaStream_t stream) {
  add_product(by_document_.data(), {model.rows, model.stride, common_count_, common_words_.data()},
              {batch.semantic, model.stride, documents_}, 1, factor_, stream);
}

void DenseBlock::update(const Batch& batch, DeviceModel model, float rate, cudaStream_t stream) {
  add_product(by_word_.data(), {batch.gradients, model.stride, documents_, nullptr, batch.moved, batch.stamp},
              {model.rows, model.stride, common_count_, common_words_.data()}, rate, factor_, stream);
}

}  // namespace breakeven::ssi::tuned
