#pragma once

#include "harness/runtime/cuda/block.cuh"
#include "impls/xml/core/syntax/tag.hpp"
#include "impls/xml/cuda/tuned_kernels.hpp"

/// The GPU's Readers. A test of four bytes at once gives flags: the top bit of each byte that passes.
namespace breakeven::xml {

constexpr std::uint32_t each_byte = 0x01010101;
constexpr std::uint32_t top_bits = 0x80 * each_byte;
constexpr std::uint32_t low_bits = 0x7f * each_byte;

/// In the top bits alone, and only where the byte's own top bit is clear.
__device__ inline std::uint32_t differs(std::uint32_t word, std::uint8_t byte, std::uint8_t mask = 0x7f) {
  return ((word & mask * each_byte) ^ byte * each_byte) + low_bits;
}

__device__ inline std::uint32_t equal_flags(std::uint32_t word, std::uint8_t byte, std::uint8_t mask = 0x7f) {
  return ~(differs(word, byte, mask) | word) & top_bits;
}

__device__ inline std::uint32_t value_end_flags(std::uint32_t word, std::uint8_t quote, std::uint8_t mask = 0x7f) {
  return ~((differs(word, quote, mask) & differs(word, '<')) | word) & top_bits;
}

__device__ inline std::uint32_t name_end_flags(std::uint32_t word) {
  const std::uint32_t from_hyphen = (word & low_bits) + (0x80 - '-') * each_byte;
  return ~((from_hyphen & differs(word, '/') & differs(word, '<', 0x7c)) | word) & top_bits;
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
};

/// The same in a tile whose lanes have marked all that a search may stop at, so that a search takes no loop.
struct MarkedReader : TileReader {
  const std::uint32_t* name_ends;
  /// Both quotes and `<`, and `#` and `&`, which come with the quotes for nothing.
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
    std::uint32_t differences = 0;
#pragma unroll 1
    for (int bits = 8 * size; bits > 0; bits -= 32, ++left, ++right) {
      differences |= (__funnelshift_r(left[0], left[1], 8 * other) ^ __funnelshift_r(right[0], right[1], 8 * name))
                     << max(0, 32 - bits);
    }
    return differences == 0 && ends_name(byte(other + size));
  }

 private:
  __device__ static int next_bit(const std::uint32_t* words, int at) {
    for (;; at += 32) {
      const std::uint32_t bits = __funnelshift_r(words[at >> 5], words[(at >> 5) + 1], at);
      if (bits != 0) return at + __ffs(bits) - 1;
    }
  }
};

/// As read_tag, but quicker for the usual tag, with one space before each attribute. Tag::end holds only for a flaw.
template <class Take>
__device__ Tag<int> read_usual_tag(const MarkedReader& reader, int start, const Take& take) {
  const bool is_end = reader.byte(start + 1) == '/';
  const int name = start + 1 + is_end;
  int at = reader.name_end(name);
  const std::uint32_t name_size = at - name;
  std::uint8_t next = reader.byte(at);
  while (next == ' ' && !is_end) {
    const int name_end = reader.name_end(at + 1);
    const std::uint8_t quote = reader.byte(name_end + 1);
    if (name_end == at + 1 || reader.byte(name_end) != '=' || (quote != '"' && quote != '\'')) break;
    const int value_end = reader.value_end(name_end + 2, quote);
    if (reader.byte(value_end) != quote) break;
    take(AttributeBounds<int>{at + 1, name_end, name_end + 2, value_end});
    next = reader.byte(at = value_end + 1);
  }
  Kind kind = is_end ? Kind::end : next == '>' ? Kind::start : Kind::whole;
  at += !is_end && next == ' ' && reader.byte(at + 1) == '/';
  if (next != '>' && (is_end || reader.byte(at) != '/' || reader.byte(at + 1) != '>'))
    kind = is_end ? (skip_spaces(reader, at) == '>' ? Kind::end : Kind::no_close) : read_attributes(reader, at, take);
  return {name_size == 0 ? Kind::no_name : kind, at, name_size};
}

/// A whole warp in global memory, for a tag that is too long for a tile. All lanes call it alike.
struct WarpReader : ByteReader {
  __device__ explicit WarpReader(const DeviceText& whole) : ByteReader{whole.base, whole.size}, whole_(whole) {}

  __device__ Index value_end(Index at, std::uint8_t quote) const {
    const auto flags = [quote](std::uint32_t bytes) { return value_end_flags(bytes, quote); };
    for (Index own = (at & ~Index{15}) + 16 * lane_index();; own += 16 * warp_threads) {
      const std::uint32_t bits = bits_of(load_guarded(whole_, own, '<'), flags) & ~0U << (own < at ? at - own : 0);
      if (const unsigned lanes = __ballot_sync(whole_warp, bits != 0); lanes != 0)
        return __shfl_sync(whole_warp, own + __ffs(bits) - 1, __ffs(lanes) - 1);
    }
  }

 private:
  DeviceText whole_;
};

/// Of two tags in global memory, each of which has been read to its end.
__device__ inline bool tags_match(const DeviceText& text, std::uint64_t start, std::uint64_t end) {
  const char* opening = text.base + start + 1;
  const char* closing = text.base + end + 2;
  for (; *opening == *closing && !ends_name(*opening); ++opening) ++closing;
  return ends_name(*opening) && ends_name(*closing);
}

}  // namespace breakeven::xml
