// The exact state in which each tile starts, for a text in which a section hides tags across tiles.
#include <cub/device/device_scan.cuh>

#include "harness/runtime/cuda/scratch.hpp"
#include "impls/xml/cuda/tuned_section_events.cuh"

namespace breakeven::xml {
namespace {

constexpr unsigned section_block_warps = 4;

__global__ void cross_tiles(DeviceText text, Transition* transitions) {
  __shared__ SectionTile tiles[section_block_warps];
  const std::size_t index = thread_index() / warp_threads;
  if (index > text.tiles) return;
  Transition transition;
  if (index < text.tiles) transition = tiles[threadIdx.x / warp_threads].load(text, index * tile_bytes).so_far;
  if (lane_index() == warp_threads - 1) transitions[index] = transition;
}

struct Then {
  __device__ Transition operator()(Transition first, Transition second) const { return first.then(second); }
};

}  // namespace

void find_transitions(const DeviceText& text, Transition* transitions, DeviceArray<std::byte>& scratch,
                      cudaStream_t stream) {
  const std::uint32_t count = text.tiles + 1;
  launch("cross_tiles", cross_tiles, {divide_up(count, section_block_warps), section_block_warps * warp_threads},
         stream, text, transitions);
  with_scratch(scratch, "scanning the tiles' transitions", [&](void* memory, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveScan(memory, bytes, transitions, Then{}, Transition{}, count, stream);
  });
}

}  // namespace breakeven::xml
