#pragma once

#include <cuda_pipeline.h>

#include "impls/xml/readers.cuh"

namespace breakeven::xml {

/// A bit for each of the 128 bytes that a lane has of its tile.
struct LaneBits {
  std::uint32_t words[4];

  __device__ unsigned count() const {
    return __popc(words[0]) + __popc(words[1]) + __popc(words[2]) + __popc(words[3]);
  }

  /// Calls `visit(position in the tile, word)`, in order.
  template <class Visit>
  __device__ void for_each(const Visit& visit) const {
#pragma unroll
    for (int word = 0; word < 4; ++word) {
      const int first = static_cast<int>(lane_index()) * 128 + word * 32;
      for (std::uint32_t bits = words[word]; bits != 0; bits &= bits - 1) visit(first + __ffs(bits) - 1, word);
    }
  }
};

/// A warp's tile in shared memory, with a little of the text on either side. The whole warp calls each function.
class alignas(16) StagedTile {
 public:
  /// How far a tag may reach beyond the tile.
  static constexpr int halo_bytes = 512;
  static constexpr int vectors_a_lane = tile_bytes / 16 / warp_threads;

  __device__ void load(const DeviceText& text, std::uint64_t start) {
    __syncwarp();
    if (start >= text.begin && start + tile_bytes <= text.size) {
      const uint4* own = reinterpret_cast<const uint4*>(text.base + start) + lane_index();
#pragma unroll
      for (int i = 0; i < vectors_a_lane; ++i) __pipeline_memcpy_async(&vector(i), own + i * warp_threads, 16);
      __pipeline_commit();
      __pipeline_wait_prior(0);
    } else {
#pragma unroll 1
      for (int i = 0; i < vectors_a_lane; ++i)
        vector(i) = load_guarded(text, start + 16 * (i * warp_threads + lane_index()), ' ');
    }
  }

  /// Quicker than `find`, and seldom wrong about a byte that is not there.
  __device__ bool may_hold(std::uint8_t byte) {
    std::uint32_t flags = 0;
#pragma unroll
    for (int i = 0; i < vectors_a_lane; ++i) {
      const uint4 bytes = vector(i);
      for (const std::uint32_t word : {bytes.x, bytes.y, bytes.z, bytes.w}) {
        const std::uint32_t rest = word ^ byte * each_byte;
        flags |= (rest - each_byte) & ~rest;
      }
    }
    return __any_sync(whole_warp, (flags & top_bits) != 0);
  }

  /// Where the tile has bytes with such flags. `scratch` takes 512 bytes.
  template <class Flags>
  __device__ LaneBits find(const Flags& flags, uint4* scratch) {
    __syncwarp();
#pragma unroll
    for (int i = 0; i < vectors_a_lane; ++i)
      reinterpret_cast<std::uint16_t*>(scratch)[i * warp_threads + lane_index()] = bits_of(vector(i), flags);
    __syncwarp();
    const uint4 own = scratch[lane_index()];
    __syncwarp();
    return {{own.x, own.y, own.z, own.w}};
  }

  /// Starts to fetch the halo.
  __device__ static uint4 request_halo(const DeviceText& text, std::uint64_t start) {
    return load_guarded(text, start + tile_bytes + 16 * lane_index(), ' ');
  }

  /// Makes the tile readable, and returns where the `<` that ends it lies.
  __device__ int complete(const DeviceText& text, std::uint64_t start, uint4 halo) {
    vector(vectors_a_lane) = halo;
    __syncwarp();
    const int end = static_cast<int>(min(text.size - start, std::uint64_t{tile_bytes + halo_bytes}));
    if (lane_index() == 0) reinterpret_cast<std::uint8_t*>(&vectors_[1])[end] = '<';
    __syncwarp();
    return end;
  }

  /// A closer may start in the tile before.
  __device__ void load_look_back(const DeviceText& text, std::uint64_t start) {
    if (lane_index() == 0) vectors_[0] = load_guarded(text, start - 16, ' ');
    __syncwarp();
  }

  __device__ TileReader reader() const { return {reinterpret_cast<const std::uint8_t*>(&vectors_[1])}; }

 private:
  __device__ uint4& vector(int round) { return vectors_[1 + round * warp_threads + lane_index()]; }

  uint4 vectors_[1 + (tile_bytes + halo_bytes) / 16 + 1];
};

/// The bytes at which a section can open or close.
__device__ inline LaneBits find_brackets(StagedTile& tile, uint4* scratch) {
  return tile.find(
      [](std::uint32_t word) { return ~(differs(word, '<' * each_byte, 0x7d * each_byte) | word) & top_bits; },
      scratch);
}

/// Of the tile up to the end of this lane's bytes.
__device__ inline Crossing crossing_so_far(const TileReader& reader, const LaneBits& brackets) {
  Crossing crossing;
  brackets.for_each([&](int at, int) {
    if (const Crossing step = crossing_at(reader, at); step.exits != Crossing{}.exits) crossing = crossing.then(step);
  });
  if (__all_sync(whole_warp, crossing.exits == Crossing{}.exits)) return crossing;
  for (unsigned step = 1; step < warp_threads; step *= 2) {
    const Crossing before{static_cast<std::uint8_t>(__shfl_up_sync(whole_warp, unsigned{crossing.exits}, step))};
    if (lane_index() >= step) crossing = before.then(crossing);
  }
  return crossing;
}

}  // namespace breakeven::xml
