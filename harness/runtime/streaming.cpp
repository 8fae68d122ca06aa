#include "harness/runtime/streaming.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "harness/runtime/streaming.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace breakeven::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t line_words = cache_line_bytes / sizeof(std::uint64_t);
constexpr std::size_t prefetch_words = stream_prefetch_bytes / sizeof(std::uint64_t);
constexpr hn::CappedTag<std::uint64_t, line_words> tag;

/// Calls `visit` with the first word of each line, in the order that reads fastest.
template <class Visit>
HWY_INLINE void for_each_line(const std::uint64_t* words, std::size_t lines, const Visit& visit) {
  constexpr std::size_t woven_words = woven_bytes / sizeof(std::uint64_t);
  std::size_t done = 0;
  for (const std::size_t end = bytes_to_weave(lines * cache_line_bytes) / sizeof(std::uint64_t); done < end;
       done += woven_words) {
    for (std::size_t step = 0; step < woven_words / line_words; ++step) {
      const std::size_t first = done + woven_offset(step) / sizeof(std::uint64_t);
      __builtin_prefetch(words + first + woven_words, 0, 2);
      visit(first);
    }
  }
  for (; done < lines * line_words; done += line_words) {
    __builtin_prefetch(words + done + prefetch_words, 0, 2);
    visit(done);
  }
}

void copy_lines(std::uint64_t* destination, const std::uint64_t* source, std::size_t lines) {
  for_each_line(source, lines, [=](std::size_t first) HWY_ATTR {
    for (std::size_t i = first; i < first + line_words; i += hn::Lanes(tag))
      hn::Stream(hn::LoadU(tag, source + i), tag, destination + i);
  });
  hwy::FlushStream();
}

std::uint64_t sum_lines(const std::uint64_t* words, std::size_t lines) {
  auto sum = hn::Zero(tag);
  for_each_line(words, lines, [&](std::size_t first) HWY_ATTR {
    for (std::size_t i = first; i < first + line_words; i += hn::Lanes(tag))
      sum = hn::Add(sum, hn::LoadU(tag, words + i));
  });
  // Not SumOfLanes: GCC's AVX-512 reduction adds as signed, and this sum wraps.
  std::array<std::uint64_t, line_words> lanes{};
  hn::StoreU(sum, tag, lanes.data());
  return std::accumulate(lanes.begin(), lanes.end(), std::uint64_t{0});
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace breakeven::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace breakeven {

HWY_EXPORT(copy_lines);
HWY_EXPORT(sum_lines);
HWY_EXPORT(target_name);
using HWY_NAMESPACE::line_words;

std::size_t bytes_to_weave([[maybe_unused]] std::size_t bytes) {
#if HWY_ARCH_X86
  if (__builtin_cpu_is("intel")) return bytes - bytes % woven_bytes;
#endif
  return 0;
}

void stream_copy(std::byte* destination, const std::byte* source, std::size_t bytes) {
  const std::size_t head = std::min(bytes, -reinterpret_cast<std::uintptr_t>(destination) % cache_line_bytes);
  const std::size_t lines = (bytes - head) / cache_line_bytes;
  const std::size_t tail = head + lines * cache_line_bytes;
  std::copy_n(source, head, destination);
  HWY_DYNAMIC_DISPATCH(copy_lines)
  (reinterpret_cast<std::uint64_t*>(destination + head), reinterpret_cast<const std::uint64_t*>(source + head), lines);
  std::copy(source + tail, source + bytes, destination + tail);
}

std::uint64_t stream_sum(const std::uint64_t* words, std::size_t count) {
  std::uint64_t sum = HWY_DYNAMIC_DISPATCH(sum_lines)(words, count / line_words);
  for (std::size_t i = count - count % line_words; i < count; ++i) sum += words[i];
  return sum;
}

std::string simd_target() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace breakeven
#endif
