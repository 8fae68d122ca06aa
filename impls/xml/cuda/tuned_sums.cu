// The scan over the tiles. One kernel sums up groups; in the next, each block adds up the groups before its own.

#include <cub/block/block_scan.cuh>

#include "harness/runtime/cuda/block.cuh"
#include "impls/xml/cuda/tuned_kernels.hpp"

namespace breakeven::xml {
namespace {

constexpr unsigned thread_tiles = 4;
constexpr unsigned sum_block_threads = group_tiles / thread_tiles;
using Scan = cub::BlockScan<Totals, sum_block_threads, cub::BLOCK_SCAN_WARP_SCANS>;

__device__ Totals totals_of(const DeviceText& text, const Workspace& workspace, std::size_t index) {
  if (index >= text.tiles) return {};
  const Tile tile = workspace.tiles[index];
  const int ends = tile.ends;
  return {tile.elements,
          tile.attributes,
          static_cast<int>(tile.starts) - ends,
          -ends,
          static_cast<int>(tile.peak),
          tile.elements + tile.ends > 0,
          static_cast<unsigned>(tile.is_flawed)};
}

struct Scanned {
  Totals before;
  Totals all;
};

__device__ Scanned scan(const Totals& own) {
  __shared__ Scan::TempStorage storage;
  Scanned scanned;
  __syncthreads();
  Scan(storage).ExclusiveScan(own, scanned.before, Totals{}, JoinTotals{}, scanned.all);
  return scanned;
}

__device__ Totals own_totals(const DeviceText& text, const Workspace& workspace) {
  Totals own{};
#pragma unroll
  for (unsigned i = 0; i < thread_tiles; ++i)
    own = JoinTotals{}(own, totals_of(text, workspace, thread_index() * thread_tiles + i));
  return own;
}

__global__ void sum_groups(DeviceText text, Workspace workspace) {
  if (workspace.report->has_long_section) return;
  const Totals all = scan(own_totals(text, workspace)).all;
  if (threadIdx.x == 0) workspace.groups[blockIdx.x] = all;
}

__global__ void place_tiles(DeviceText text, Workspace workspace) {
  if (workspace.report->has_long_section) return;
  const Totals own = own_totals(text, workspace);
  const unsigned share = blockIdx.x / sum_block_threads + 1;
  Totals earlier{};
  for (unsigned group = threadIdx.x * share; group < min((threadIdx.x + 1) * share, blockIdx.x); ++group)
    earlier = JoinTotals{}(earlier, workspace.groups[group]);
  earlier = scan(earlier).all;
  const Scanned group = scan(own);

  const MinDepths min_depths = workspace.min_depths;
  Totals before = JoinTotals{}(earlier, group.before);
  long long low = before.depth + own.low;
#pragma unroll
  for (unsigned i = 0; i < thread_tiles; ++i) {
    const std::size_t index = thread_index() * thread_tiles + i;
    const Totals tile = totals_of(text, workspace, index);
    min_depths.entries[index] = before.depth + tile.low;
    if (tile.used_tiles > 0) {
      workspace.tile_starts[index] = {before.elements, before.attributes, before.depth, before.low};
      workspace.used_tiles[before.used_tiles] = index;
    }
    before = JoinTotals{}(before, tile);
  }
  constexpr unsigned run_threads = warp_threads / thread_tiles;
  for (unsigned step = 1; step < run_threads; step *= 2) low = min(low, __shfl_xor_sync(whole_warp, low, step));
  if (threadIdx.x % run_threads == 0) min_depths.entries[min_depths.stride + thread_index() / run_threads] = low;
  if (threadIdx.x > 0) return;
  low = earlier.depth + group.all.low;
  min_depths.entries[2 * min_depths.stride + blockIdx.x] = low;
  atomicMin(&min_depths.entries[3 * min_depths.stride + blockIdx.x / warp_threads], low);
  if (blockIdx.x == gridDim.x - 1) workspace.report->totals = JoinTotals{}(earlier, group.all);
}

}  // namespace

void sum_tiles(const DeviceText& text, const Workspace& workspace, cudaStream_t stream) {
  const Grid grid{divide_up(text.tiles, group_tiles), sum_block_threads};
  if (grid.blocks > 1) launch("sum_groups", sum_groups, grid, stream, text, workspace);
  launch("place_tiles", place_tiles, grid, stream, text, workspace);
}

}  // namespace breakeven::xml
