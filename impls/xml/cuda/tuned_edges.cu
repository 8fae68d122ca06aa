// The small steps before a parse.
#include <climits>

#include "harness/runtime/kernel.cuh"
#include "impls/xml/cuda/tuned_kernels.hpp"

namespace breakeven::xml {
namespace {

constexpr unsigned reset_threads = 256;

/// Runs as one block for each copy.
__global__ void reset(Workspace workspace, const __grid_constant__ Preparation preparation, unsigned top_entries) {
  if (thread_index() == 0) *workspace.report = {};
  if (thread_index() < TileQueue::count) workspace.queues[thread_index()].taken = 0;
  for (std::size_t i = thread_index(); i < top_entries; i += thread_count())
    workspace.min_depths.entries[(MinDepths::heights - 1) * workspace.min_depths.stride + i] = LLONG_MAX;
  const WordCopy& copy = preparation.copies[blockIdx.x];
  for (std::size_t i = threadIdx.x; i < copy.words; i += blockDim.x) copy.to[i] = copy.from[i];
}

__global__ void copy_edge_bytes(const char* text, std::size_t size, std::size_t edge, char* edges) {
  if (const std::size_t i = thread_index(); i < 2 * edge) edges[i] = text[i < edge ? i : size - 2 * edge + i];
}

}  // namespace

void prepare(const DeviceText& text, const Workspace& workspace, const Preparation& preparation, cudaStream_t stream) {
  launch("reset", reset, {std::size(preparation.copies), reset_threads}, stream, workspace, preparation,
         static_cast<unsigned>(divide_up(text.tiles, group_tiles * warp_threads)));
}

void copy_edges(std::span<const char> text, std::size_t edge, char* edges, cudaStream_t stream) {
  launch("copy_edge_bytes", copy_edge_bytes, threads_for(2 * edge), stream, text.data(), text.size(), edge, edges);
}

}  // namespace breakeven::xml
