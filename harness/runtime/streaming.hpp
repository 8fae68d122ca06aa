#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace breakeven {

/// How far ahead to prefetch a sequential read. Hardware prefetchers stop at each 4 KiB boundary.
inline constexpr std::size_t stream_prefetch_bytes = 4096;

inline constexpr std::size_t cache_line_bytes = 64;
inline constexpr std::size_t woven_bytes = std::size_t{16} << 10;

/// The start of the line to take at each step through `woven_bytes`. Four pages take turns, which keeps as many of
/// the hardware's prefetch streams going. Prefetch `woven_bytes` ahead.
constexpr std::size_t woven_offset(std::size_t step) {
  constexpr std::size_t pages = 4;
  return step % pages * (woven_bytes / pages) + step / pages * cache_line_bytes;
}

/// How much of a stream to take in that order: as much as possible on Intel's cores, where it is known to pay.
std::size_t bytes_to_weave(std::size_t bytes);

/// Copies with stores that bypass the cache, which spares the read of each destination line.
void stream_copy(std::byte* destination, const std::byte* source, std::size_t bytes);

/// The wrapping sum of `count` words, read as fast as one thread can.
std::uint64_t stream_sum(const std::uint64_t* words, std::size_t count);

/// The instruction set that run-time dispatch picks on this processor.
std::string simd_target();

}  // namespace breakeven
