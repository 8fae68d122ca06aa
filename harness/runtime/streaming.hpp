#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace breakeven {

/// How far ahead to prefetch a sequential read. Hardware prefetchers stop at each 4 KiB boundary.
inline constexpr std::size_t stream_prefetch_bytes = 4096;

/// Copies with stores that bypass the cache, which spares the read of each destination line.
void stream_copy(std::byte* destination, const std::byte* source, std::size_t bytes);

/// The wrapping sum of `count` words, read as fast as one thread can.
std::uint64_t stream_sum(const std::uint64_t* words, std::size_t count);

/// The instruction set that run-time dispatch picks on this processor.
std::string simd_target();

}  // namespace breakeven
