// The kernels for a map that is too large for L2, where each random read of 4 bytes would cost a whole burst from
// memory. Three coalesced passes over the column are cheaper: sort each tile by bucket, which is a range of the map;
// look up one part of the map in all tiles at a time; and put each tile back in order.
#include <bit>
#include <cub/block/block_scan.cuh>

#include "harness/runtime/cuda/block.cuh"
#include "impls/recode/cuda/kernels.cuh"

namespace breakeven::recode {
namespace {

constexpr int bucket_bits = 9;
constexpr int buckets = 1 << bucket_bits;
constexpr int tile_threads = buckets;
constexpr int sort_blocks_a_multiprocessor = 2;
constexpr int tile_vectors = partition_tile / 4;
constexpr int vectors_per_thread = tile_vectors / tile_threads;
constexpr int lookup_threads = 256;
constexpr int lookup_warps = lookup_threads / warp_threads;
constexpr int shared_threads = 1024;
/// A part of the map takes only a third of L2. A large L2 is two halves that each keep their own copy, and the column
/// passes through it as well.
constexpr int parts_in_l2 = 3;

struct Scratch {
  ushort4* ranks;         ///< where in its sorted tile each reference went
  std::uint16_t* starts;  ///< where each bucket of each tile starts
};

__device__ std::size_t vector_index(int k) {
  return std::size_t{blockIdx.x} * tile_vectors + k * tile_threads + threadIdx.x;
}

/// A block sorts one tile into the destination, by counting the references of each bucket. It has a thread for each.
__global__ void __launch_bounds__(tile_threads, sort_blocks_a_multiprocessor)
    partition_sort(Task task, Scratch scratch, int bucket_shift) {
  using Scan = cub::BlockScan<unsigned, tile_threads>;
  __shared__ typename Scan::TempStorage scan_storage;
  __shared__ unsigned cursor[buckets];
  __shared__ uint4 sorted[tile_vectors];

  uint4 loaded[vectors_per_thread];
#pragma unroll
  for (int k = 0; k < vectors_per_thread; ++k) {
    loaded[k] = __ldcs(reinterpret_cast<const uint4*>(task.source.words) + vector_index(k));
  }
  cursor[threadIdx.x] = 0;
  __syncthreads();

  uint4 within[vectors_per_thread];
  const auto count = [&](std::uint32_t reference) { return atomicAdd(&cursor[reference >> bucket_shift], 1); };
#pragma unroll
  for (int k = 0; k < vectors_per_thread; ++k) {
    loaded[k] = checked(task, loaded[k], 4 * vector_index(k));
    within[k] = {count(loaded[k].x), count(loaded[k].y), count(loaded[k].z), count(loaded[k].w)};
  }
  __syncthreads();

  unsigned start = 0;
  Scan(scan_storage).ExclusiveSum(cursor[threadIdx.x], start);
  cursor[threadIdx.x] = start;
  scratch.starts[thread_index()] = static_cast<std::uint16_t>(start);
  __syncthreads();

  const auto place = [&](std::uint32_t reference, unsigned offset) {
    const unsigned rank = cursor[reference >> bucket_shift] + offset;
    reinterpret_cast<std::uint32_t*>(sorted)[rank] = reference;
    return static_cast<std::uint16_t>(rank);
  };
#pragma unroll
  for (int k = 0; k < vectors_per_thread; ++k) {
    scratch.ranks[vector_index(k)] = {place(loaded[k].x, within[k].x), place(loaded[k].y, within[k].y),
                                      place(loaded[k].z, within[k].z), place(loaded[k].w, within[k].w)};
  }
  __syncthreads();
#pragma unroll
  for (int k = 0; k < vectors_per_thread; ++k) {
    reinterpret_cast<uint4*>(task.destination.words)[vector_index(k)] = sorted[k * tile_threads + threadIdx.x];
  }
}

/// A warp recodes, in place, the references of one tile that lie in one part of the map. Blocks start roughly in order,
/// so that one part is done before the next. The speed depends on that, but the result does not.
__global__ void __launch_bounds__(lookup_threads) partition_look_up(Task task, Scratch scratch, int part_buckets) {
  const std::size_t tile = thread_index() / warp_threads;
  if (tile * partition_tile >= task.source.size) return;
  const std::uint16_t* starts = scratch.starts + tile * buckets;
  const unsigned first_bucket = blockIdx.y * part_buckets;
  const unsigned end = first_bucket + part_buckets < buckets ? starts[first_bucket + part_buckets] : partition_tile;
  std::uint32_t* words = task.destination.words + tile * partition_tile;

  constexpr int depth = 4;  // the references that a lane has under way
  for (unsigned base = starts[first_bucket] + lane_index(); base < end; base += warp_threads * depth) {
    std::uint32_t held[depth];
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      if (base + warp_threads * k < end) held[k] = __ldcs(words + base + warp_threads * k);
    }
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      if (base + warp_threads * k < end) held[k] = __ldg(task.map + held[k]);
    }
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      if (base + warp_threads * k < end) __stcs(words + base + warp_threads * k, held[k]);
    }
  }
}

/// Where a bucket lies in a sorted tile, in one word, so that one shuffle passes it on: 0x0030'0010 is from 16 to 48.
/// Adding a lane's number to the word moves only the start.
__device__ std::uint32_t start_of(std::uint32_t bounds) { return bounds % 65536; }
__device__ std::uint32_t end_of(std::uint32_t bounds) { return bounds >> 16; }

/// Does the same with one bucket's part of the map in shared memory, which spares L2 a request for each reference. The
/// blocks under way take neighbouring buckets of the same tiles, so they share the lines that they fetch.
__global__ void __launch_bounds__(shared_threads)
    partition_look_up_shared(Task task, Scratch scratch, int bucket_shift) {
  extern __shared__ std::uint32_t part[];
  const unsigned bucket = blockIdx.x;
  const std::uint32_t first_entry = bucket << bucket_shift;
  const std::uint32_t entries = min(1U << bucket_shift, task.last_entry - first_entry + 1);
  for (std::uint32_t i = threadIdx.x; i < entries; i += shared_threads) part[i] = task.map[first_entry + i];
  __syncthreads();

  // A lane fetches its tile's bounds a turn ahead, and asks L2 for its words. The warp then takes the tiles together.
  const unsigned lane = lane_index();
  const std::size_t tiles = task.source.size / partition_tile;
  const auto bounds_in = [&](std::size_t tile) -> std::uint32_t {
    if (tile >= tiles) return 0;
    const std::uint16_t* starts = scratch.starts + tile * buckets + bucket;
    return starts[0] | (bucket + 1 < buckets ? starts[1] : partition_tile) << 16;
  };
  std::uint32_t next = bounds_in(threadIdx.x);
  for (std::size_t first = threadIdx.x - lane; first < tiles; first += shared_threads) {
    const std::uint32_t bounds = next;
    next = bounds_in(first + shared_threads + lane);
    if (start_of(bounds) < end_of(bounds)) {
      const std::uint32_t* own = task.destination.words + (first + lane) * partition_tile;
      asm volatile("prefetch.global.L2 [%0];" ::"l"(own + start_of(bounds)));
      asm volatile("prefetch.global.L2 [%0];" ::"l"(own + end_of(bounds) - 1));
    }
    constexpr unsigned depth = 16;  // the tiles whose loads are under way together
    for (unsigned tile = 0; tile < warp_threads; tile += depth) {
      std::uint32_t* words = task.destination.words + (first + tile) * partition_tile;
      std::uint32_t own[depth];
      std::uint32_t held[depth];
#pragma unroll
      for (unsigned k = 0; k < depth; ++k) {
        own[k] = __shfl_sync(whole_warp, bounds, tile + k) + lane;
        if (start_of(own[k]) < end_of(own[k])) held[k] = __ldcg(words + k * partition_tile + start_of(own[k]));
      }
#pragma unroll
      for (unsigned k = 0; k < depth; ++k) {
        std::uint32_t* word = words + k * partition_tile;
        const unsigned end = end_of(own[k]);
        if (start_of(own[k]) < end) word[start_of(own[k])] = part[held[k] - first_entry];
#pragma unroll 1
        for (unsigned i = start_of(own[k]) + warp_threads; i < end; i += warp_threads)
          word[i] = part[word[i] - first_entry];
      }
    }
  }
}

/// A block puts one tile's values back in the order of their references.
__global__ void __launch_bounds__(tile_threads) partition_restore(Task task, Scratch scratch) {
  __shared__ uint4 sorted[tile_vectors];
  auto* column = reinterpret_cast<uint4*>(task.destination.words);
  ushort4 ranks[vectors_per_thread];
#pragma unroll
  for (int k = 0; k < vectors_per_thread; ++k) {
    ranks[k] = scratch.ranks[vector_index(k)];
    sorted[k * tile_threads + threadIdx.x] = column[vector_index(k)];
  }
  __syncthreads();
  const auto* values = reinterpret_cast<const std::uint32_t*>(sorted);
#pragma unroll
  for (int k = 0; k < vectors_per_thread; ++k) {
    column[vector_index(k)] = {values[ranks[k].x], values[ranks[k].y], values[ranks[k].z], values[ranks[k].w]};
  }
}

}  // namespace

std::size_t partition_scratch_bytes(std::size_t references) {
  return (references + references / partition_tile * buckets) * sizeof(std::uint16_t);
}

int partition_shift(std::uint32_t last_entry) {
  return std::max(0, static_cast<int>(std::bit_width(last_entry)) - bucket_bits);
}

void launch_partitioned(const Task& task, bool is_even, std::byte* memory, cudaStream_t stream) {
  const auto tiles = static_cast<unsigned>(task.source.size / partition_tile);
  const Scratch scratch{reinterpret_cast<ushort4*>(memory),
                        reinterpret_cast<std::uint16_t*>(memory) + task.source.size};
  const int bucket_shift = partition_shift(task.last_entry);
  const unsigned used_buckets = (task.last_entry >> bucket_shift) + 1;
  const std::size_t bucket_bytes = sizeof(std::uint32_t) << bucket_shift;

  launch("partition_sort", partition_sort, {tiles, tile_threads}, stream, task, scratch, bucket_shift);
  if (is_even && bucket_bytes <= std::size_t(device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin))) {
    launch("partition_look_up_shared", partition_look_up_shared, {used_buckets, shared_threads, bucket_bytes}, stream,
           task, scratch, bucket_shift);
  } else {
    const std::size_t part_bytes = device_attribute(cudaDevAttrL2CacheSize) / parts_in_l2;
    const auto part_buckets = static_cast<int>(std::clamp<std::size_t>(part_bytes / bucket_bytes, 1, buckets));
    const dim3 grid(grid_for(tiles, lookup_warps), grid_for(used_buckets, part_buckets));
    partition_look_up<<<grid, lookup_threads, 0, stream>>>(task, scratch, part_buckets);
    check_launch("partition_look_up");
  }
  launch("partition_restore", partition_restore, {tiles, tile_threads}, stream, task, scratch);
}

}  // namespace breakeven::recode
