#pragma once

#include "harness/runtime/cuda/block.cuh"
#include "impls/xml/core/syntax/usual_tag.hpp"
#include "impls/xml/core/syntax/word_flags.hpp"
#include "impls/xml/cuda/tuned_kernels.hpp"

/// The GPU's Readers, as core/syntax/tag.hpp defines them.
namespace breakeven::xml {

/// Applies a test of word_flags.hpp to 16 bytes, and returns a bit for each. A dot product gathers eight flags:
///
///     flags     80 00 00 80 00 80 00 00
///     weights   01 02 04 08 10 20 40 80
///     sum       0b00101001 << 7
template <class Flags>
__device__ std::uint32_t bits_of(uint4 bytes, const Flags& flags) {
  const auto eight = [&](std::uint32_t low, std::uint32_t high) {
    return __dp4a(flags(low), 0x08040201U, __dp4a(flags(high), 0x80402010U, 0U));
  };
  return eight(bytes.x, bytes.y) >> 7 | eight(bytes.z, bytes.w) << 1;
}

/// Sixteen aligned bytes, with `filler` for those outside the text.
__device__ inline uint4 load_guarded(const DeviceText& text, std::uint64_t at, std::uint8_t filler) {
  if (at >= text.begin && at < text.size && at + 16 <= text.size)
    return *reinterpret_cast<const uint4*>(text.base + at);
  const auto word = [&](std::uint64_t first) {
    std::uint32_t bytes = 0;
#pragma unroll 1
    for (std::uint64_t i = first + 4; i-- != first;)
      bytes = bytes << 8 | (i >= text.begin && i < text.size ? static_cast<std::uint8_t>(text.base[i]) : filler);
    return bytes;
  };
  return {word(at), word(at + 4), word(at + 8), word(at + 12)};
}

/// A Reader for one thread, in a tile in shared memory. A `<` follows the tile.
struct TileReader {
  using Index = int;
  const std::uint8_t* text;

  __device__ std::uint8_t byte(int at) const { return text[at]; }
};

/// The same, with a bitmap of the bytes at which each search may stop, so that a search looks at 32 bytes at a time.
struct MarkedReader : TileReader {
  const std::uint32_t* name_ends;
  /// Marks both quotes and `<`. It also marks `#` and `&`, because leaving those out would cost another test.
  const std::uint32_t* value_ends;

  __device__ int name_end(int at) const { return next_bit(name_ends, at); }

  __device__ int value_end(int at, std::uint8_t quote) const {
    for (--at;;) {
      at = next_bit(value_ends, at + 1);
      if (const std::uint8_t found = byte(at); found == quote || found == '<') return at;
    }
  }

  /// Whether the name at `other` is the one of `size` bytes at `name`.
  __device__ bool has_name(int other, int name, int size) const {
    const auto* left = reinterpret_cast<const std::uint32_t*>(text + (other & ~3));
    const auto* right = reinterpret_cast<const std::uint32_t*>(text + (name & ~3));
    // A funnel shift takes four unaligned bytes out of two aligned words: from "<abc" "d e=" and 8 bits, "abcd". In the
    // last round, the left shift drops the bytes that lie past the name.
    std::uint32_t differences = 0;
#pragma unroll 1
    for (int bits = 8 * size; bits > 0; bits -= 32, ++left, ++right) {
      differences |= (__funnelshift_r(left[0], left[1], 8 * other) ^ __funnelshift_r(right[0], right[1], 8 * name))
                     << max(0, 32 - bits);
    }
    return differences == 0 && ends_name(byte(other + size));
  }

 private:
  /// The first set bit from `at` on. There must be one.
  __device__ static int next_bit(const std::uint32_t* words, int at) {
    for (;; at += 32) {
      const std::uint32_t bits = __funnelshift_r(words[at >> 5], words[(at >> 5) + 1], at);
      if (bits != 0) return at + __ffs(bits) - 1;
    }
  }
};

/// A Reader for a whole warp, in global memory, for a tag that is too long for a tile. All lanes call it alike.
struct WarpReader : ByteReader {
  __device__ explicit WarpReader(const DeviceText& whole) : ByteReader{whole.base, whole.size}, whole_(whole) {}

  __device__ Index value_end(Index at, std::uint8_t quote) const {
    const auto flags = [quote](std::uint32_t bytes) { return value_end_flags(bytes, quote); };
    for (Index own = (at & ~Index{15}) + 16 * lane_index();; own += 16 * warp_threads) {
      const std::uint32_t found = bits_of(load_guarded(whole_, own, '<'), flags);
      // The first lane's aligned load may start before `at`. If that is by 3 bytes, the mask ends in 1000.
      const std::uint32_t bits = found & ~0U << (own < at ? at - own : 0);
      if (const unsigned lanes = __ballot_sync(whole_warp, bits != 0); lanes != 0)
        return __shfl_sync(whole_warp, own + __ffs(bits) - 1, __ffs(lanes) - 1);
    }
  }

 private:
  DeviceText whole_;
};

}  // namespace breakeven::xml
