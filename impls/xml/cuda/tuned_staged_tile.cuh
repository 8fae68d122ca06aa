#pragma once

#include <cuda_pipeline.h>

#include "impls/xml/cuda/tuned_readers.cuh"

namespace breakeven::xml {

/// Each lane has this many consecutive bytes of its warp's tile.
constexpr int lane_bytes = tile_bytes / warp_threads;

/// A bit for each of a lane's bytes.
struct LaneBits {
  std::uint32_t words[4];

  __device__ unsigned count() const {
    return __popc(words[0]) + __popc(words[1]) + __popc(words[2]) + __popc(words[3]);
  }

  /// Clears the first bit, and returns its position in the tile.
  __device__ int take_first() {
    int found = -1;
#pragma unroll
    for (int word = 0; word < 4; ++word) {
      if (found >= 0 || words[word] == 0) continue;
      found = word * 32 + __ffs(words[word]) - 1;
      words[word] &= words[word] - 1;
    }
    return static_cast<int>(lane_index()) * lane_bytes + found;
  }

  /// Flips all but the first `kept` bits. For 35, the masks of the four words are 0, ...11111000, ~0 and ~0.
  __device__ void flip_from(int kept) {
#pragma unroll
    for (int word = 0; word < 4; ++word) words[word] ^= __funnelshift_lc(0, ~0U, max(0, kept - word * 32));
  }

  /// Calls `visit(position in the tile, word)`, in order.
  template <class Visit>
  __device__ void for_each(const Visit& visit) const {
#pragma unroll
    for (int word = 0; word < 4; ++word) {
      const int first = static_cast<int>(lane_index()) * lane_bytes + word * 32;
      for (std::uint32_t bits = words[word]; bits != 0; bits &= bits - 1) visit(first + __ffs(bits) - 1, word);
    }
  }
};

/// A warp's tile in shared memory, with a little of the text on either side. The whole warp calls each function.
/// It must lie at a multiple of 128 bytes, or asynchronous copies fetch sectors twice.
class StagedTile {
 public:
  /// The *halo* is the text after the tile, into which a tag may reach. A `<` follows it.
  static constexpr int halo_bytes = 512;
  static constexpr int end = tile_bytes + halo_bytes;
  static constexpr int vectors_per_lane = tile_bytes / 16 / warp_threads;

  __device__ void load(const DeviceText& text, std::uint64_t start) {
    __syncwarp();
    if (start >= text.begin && start + tile_bytes <= text.size) {
      const uint4* own = reinterpret_cast<const uint4*>(text.base + start) + lane_index();
#pragma unroll
      for (int i = 0; i < vectors_per_lane; ++i) __pipeline_memcpy_async(&vector(i), own + i * warp_threads, 16);
      __pipeline_commit();
      __pipeline_wait_prior(0);
    } else {
#pragma unroll 1
      for (int i = 0; i < vectors_per_lane; ++i)
        vector(i) = load_guarded(text, start + 16 * (i * warp_threads + lane_index()), ' ');
    }
  }

  /// Whether the byte occurs in the tile. This is quicker than `find`, because it does not say where.
  __device__ bool may_hold(std::uint8_t byte) {
    std::uint32_t flags = 0;
#pragma unroll
    for (int i = 0; i < vectors_per_lane; ++i) {
      const uint4 bytes = vector(i);
      for (const std::uint32_t word : {bytes.x, bytes.y, bytes.z, bytes.w}) {
        // Subtracting 1 sets a top bit that was clear only in a byte that is zero, or in one after that.
        //   word           61 3c bc   tested for `<`, which is 3c
        //   rest           5d 00 80
        //   - 1, & ~rest   00 ff 7e
        const std::uint32_t rest = word ^ byte * each_byte;
        flags |= (rest - each_byte) & ~rest;
      }
    }
    return __any_sync(whole_warp, (flags & top_bits) != 0);
  }

  /// Returns which of this lane's bytes pass a test of word_flags.hpp. `scratch` must hold 512 bytes.
  template <class Flags>
  __device__ LaneBits find(const Flags& flags, uint4* scratch) {
    __syncwarp();
#pragma unroll
    for (int i = 0; i < vectors_per_lane; ++i)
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

  /// Stores the halo, after which the tile can be read.
  __device__ void complete(uint4 halo) {
    vector(vectors_per_lane) = halo;
    if (lane_index() == 0) vector(vectors_per_lane + 1).x = '<';
    __syncwarp();
  }

  /// Loads the 16 bytes before the tile, in which a closer may start.
  __device__ void load_look_back(const DeviceText& text, std::uint64_t start) {
    if (lane_index() == 0) vectors_[lead - 1] = load_guarded(text, start - 16, ' ');
    __syncwarp();
  }

  __device__ TileReader reader() const { return {reinterpret_cast<const std::uint8_t*>(&vectors_[lead])}; }

  using Bitmap = std::uint32_t[end / 32 + 2];

  /// Fills the two bitmaps for the tile and its halo.
  __device__ MarkedReader mark(Bitmap& name_ends, Bitmap& value_ends) {
#pragma unroll 3
    for (int i = 0; i <= vectors_per_lane; ++i) {
      const uint4 bytes = vector(i);
      const unsigned place = i * warp_threads + lane_index();
      reinterpret_cast<std::uint16_t*>(name_ends)[place] =
          bits_of(bytes, [](std::uint32_t word) { return name_end_flags(word); });
      reinterpret_cast<std::uint16_t*>(value_ends)[place] =
          bits_of(bytes, [](std::uint32_t word) { return value_end_flags(word, '"', compared::quotes); });
    }
    if (lane_index() < 2) name_ends[end / 32 + lane_index()] = value_ends[end / 32 + lane_index()] = ~0U;
    __syncwarp();
    return {reader(), name_ends, value_ends};
  }

 private:
  /// The vectors before the tile. The last is the look-back, and the others keep the tile aligned.
  static constexpr int lead = 128 / 16;

  __device__ uint4& vector(int round) { return vectors_[lead + round * warp_threads + lane_index()]; }

  uint4 vectors_[lead + end / 16 + 1];
};

}  // namespace breakeven::xml
