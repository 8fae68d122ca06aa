#include "harness/runtime/host/streaming.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "harness/runtime/host/streaming.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace breakeven::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t line_bytes = 64;
constexpr std::size_t line_words = line_bytes / sizeof(std::uint64_t);
constexpr hn::CappedTag<std::uint64_t, line_words> tag;

void copy_lines(std::uint64_t* destination, const std::uint64_t* source, std::size_t lines) {
  for (; lines > 0; --lines, source += line_words, destination += line_words) {
    prefetch_stream_by_line(source);
    for (std::size_t i = 0; i < line_words; i += hn::Lanes(tag)) {
      hn::Stream(hn::LoadU(tag, source + i), tag, destination + i);
    }
  }
  hwy::FlushStream();
}

std::uint64_t sum_lines(const std::uint64_t* words, std::size_t lines) {
  auto sum = hn::Zero(tag);
  for (; lines > 0; --lines, words += line_words) {
    prefetch_stream_by_line(words);
    for (std::size_t i = 0; i < line_words; i += hn::Lanes(tag)) sum = hn::Add(sum, hn::LoadU(tag, words + i));
  }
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
using HWY_NAMESPACE::line_bytes;
using HWY_NAMESPACE::line_words;

#if HWY_ARCH_X86
const bool weaves_prefetches = (__builtin_cpu_init(), __builtin_cpu_is("intel") != 0);
#else
const bool weaves_prefetches = false;
#endif

void stream_copy(std::byte* destination, const std::byte* source, std::size_t bytes) {
  const std::size_t head = std::min(bytes, -reinterpret_cast<std::uintptr_t>(destination) % line_bytes);
  const std::size_t lines = (bytes - head) / line_bytes;
  const std::size_t tail = head + lines * line_bytes;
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
