#pragma once

#include "harness/runtime/block.cuh"
#include "impls/xml/kernels.hpp"
#include "impls/xml/tag.hpp"

/// The GPU's Readers. A test of four bytes at once gives flags: the top bit of each byte that passes.
namespace breakeven::xml {

constexpr std::uint32_t each_byte = 0x01010101;
constexpr std::uint32_t top_bits = 0x80 * each_byte;
constexpr std::uint32_t low_bits = 0x7f * each_byte;

/// In the top bits alone, and only where the byte's own top bit is clear.
__device__ inline std::uint32_t differs(std::uint32_t word, std::uint32_t bytes, std::uint32_t mask = low_bits) {
  return ((word & mask) ^ bytes) + low_bits;
}

__device__ inline std::uint32_t equal_flags(std::uint32_t word, std::uint8_t byte) {
  return ~(differs(word, byte * each_byte) | word) & top_bits;
}

__device__ inline std::uint32_t value_end_flags(std::uint32_t word, std::uint32_t quotes) {
  return ~((differs(word, quotes) & differs(word, '<' * each_byte)) | word) & top_bits;
}

__device__ inline std::uint32_t name_end_flags(std::uint32_t word) {
  const std::uint32_t from_hyphen = (word & low_bits) + (0x80 - '-') * each_byte;
  return ~((from_hyphen & differs(word, '/' * each_byte) & differs(word, '<' * each_byte, 0x7c * each_byte)) | word) &
         top_bits;
}

/// A bit for each of 16 bytes.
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

/// One thread in a tile in shared memory, which ends with a `<`.
struct TileReader {
  using Index = int;
  const std::uint8_t* text;

  __device__ std::uint8_t byte(int at) const { return text[at]; }
  __device__ int name_end(int at) const {
    return find(at, [](std::uint32_t bytes) { return name_end_flags(bytes); });
  }

  __device__ int value_end(int at, std::uint8_t quote) const {
    return find(at, [quotes = quote * each_byte](std::uint32_t bytes) { return value_end_flags(bytes, quotes); });
  }

  /// Whether the name at `other` is the one of `size` bytes at `name`.
  __device__ bool has_name(int other, int name, int size) const {
    std::uint32_t differences = 0;
    int done = 0;
    for (; done + 4 <= size; done += 4) differences |= unaligned(other + done) ^ unaligned(name + done);
    differences |= (unaligned(other + done) ^ unaligned(name + done)) & ((1U << 8 * (size - done)) - 1);
    return differences == 0 && ends_name(byte(other + size));
  }

 private:
  __device__ std::uint32_t word(int aligned) const { return *reinterpret_cast<const std::uint32_t*>(text + aligned); }
  __device__ std::uint32_t unaligned(int at) const {
    return __funnelshift_r(word(at & ~3), word((at & ~3) + 4), 8 * at);
  }

  template <class Flags>
  __device__ int find(int at, const Flags& flags_of) const {
    int aligned = at & ~3;
    std::uint32_t flags = flags_of(word(aligned)) & ~0U << 8 * (at & 3);
    while (flags == 0) flags = flags_of(word(aligned += 4));
    return aligned + (__ffs(flags) - 1) / 8;
  }
};

/// A whole warp in global memory, for a tag that is too long for a tile. All lanes call it alike.
struct WarpReader : ByteReader {
  __device__ explicit WarpReader(const DeviceText& whole) : ByteReader{whole.base, whole.size}, whole_(whole) {}

  __device__ Index value_end(Index at, std::uint8_t quote) const {
    const auto flags = [quotes = quote * each_byte](std::uint32_t bytes) { return value_end_flags(bytes, quotes); };
    for (Index own = (at & ~Index{15}) + 16 * lane_index();; own += 16 * warp_threads) {
      const std::uint32_t bits = bits_of(load_guarded(whole_, own, '<'), flags) & ~0U << (own < at ? at - own : 0);
      if (const unsigned lanes = __ballot_sync(whole_warp, bits != 0); lanes != 0)
        return __shfl_sync(whole_warp, own + __ffs(bits) - 1, __ffs(lanes) - 1);
    }
  }

 private:
  DeviceText whole_;
};

/// Of the tags at two positions in global memory.
__device__ inline bool tags_match(const DeviceText& text, std::uint64_t start, std::uint64_t end) {
  const ByteReader reader{text.base, text.size};
  for (std::uint64_t i = 1;; ++i) {
    const std::uint8_t opening = reader.byte(start + i);
    const std::uint8_t closing = reader.byte(end + 1 + i);
    if (ends_name(opening) || opening != closing) return ends_name(opening) && ends_name(closing);
  }
}

}  // namespace breakeven::xml
