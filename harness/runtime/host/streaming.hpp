#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace breakeven {

/// Intel's cores read a third faster if four pages are fetched side by side. On others, that has not been measured.
extern const bool weaves_prefetches;

inline constexpr std::size_t prefetch_step_bytes = 256;

/// Fetches ahead of a sequential reader into L2, as hardware prefetchers stop at each page's end. Call it once for each
/// `prefetch_step_bytes` that are read.
[[gnu::always_inline]] inline void prefetch_stream(const void* reading) {
  constexpr std::size_t line = 64;
  constexpr std::size_t page = 4096;
  constexpr std::size_t lines = prefetch_step_bytes / line;
  const std::size_t within = reinterpret_cast<std::uintptr_t>(reading) % (lines * page);
  const std::size_t ahead = weaves_prefetches ? lines * page - within + within / prefetch_step_bytes * line : page;
  const std::size_t stride = weaves_prefetches ? page : line;
  for (std::size_t i = 0; i < lines; ++i)
    __builtin_prefetch(static_cast<const char*>(reading) + ahead + i * stride, 0, 2);
}

/// The same for a reader that calls it for each line.
[[gnu::always_inline]] inline void prefetch_stream_by_line(const void* reading) {
  if (reinterpret_cast<std::uintptr_t>(reading) % prefetch_step_bytes < 64) prefetch_stream(reading);
}

/// Copies with stores that bypass the cache, which spares the read of each destination line.
void stream_copy(std::byte* destination, const std::byte* source, std::size_t bytes);

/// The wrapping sum of `count` words, read as fast as one thread can.
std::uint64_t stream_sum(const std::uint64_t* words, std::size_t count);

/// The instruction set that run-time dispatch picks on this processor.
std::string simd_target();

}  // namespace breakeven
