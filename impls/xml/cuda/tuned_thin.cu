#include "harness/runtime/cuda/block.cuh"
#include "harness/runtime/cuda/scan.hpp"
#include "impls/xml/core/phases.hpp"
#include "impls/xml/cuda/tuned_thin.hpp"

namespace breakeven::xml {
namespace {

constexpr std::uint64_t bytes_a_lane = 16;

/// A warp takes each element, since its text may have megabytes.
__global__ void find_gaps(Thinning piece, Gaps gaps) {
  const std::size_t index = thread_index() / warp_threads;
  if (index == gaps.count && lane_index() == 0) gaps.before[index] = 0;
  if (index >= gaps.count) return;
  const std::uint64_t start = piece.gap_start(index);
  std::uint64_t end = piece.size;
  for (std::uint64_t at = start; at < end; at += warp_threads * bytes_a_lane) {
    const std::uint64_t found = piece.first_bracket(at + lane_index() * bytes_a_lane, bytes_a_lane);
    const unsigned finders = __ballot_sync(whole_warp, found < piece.size);
    if (finders != 0) end = __shfl_sync(whole_warp, found, __ffs(finders) - 1);
  }
  if (lane_index() != 0) return;
  gaps.starts[index] = start < end ? start : piece.elements[index].offset - piece.offset;
  gaps.before[index] = end - start;
}

__global__ void close_gaps(const char* text, Gaps gaps, std::size_t size, char* thinned) {
  if (thread_index() < size) thinned[thread_index()] = text[gaps.source_of(thread_index())];
}

}  // namespace

std::span<const char> Thinner::thin(const Thinning& piece, cudaStream_t stream) {
  const std::size_t count = piece.element_count;
  const Gaps gaps{starts_.reserve(count), before_.reserve(count + 1), count};
  std::span<const char> result(piece.text, piece.size);
  device_phase(phases::thin, stream, 0, [&] {
    launch("find_gaps", find_gaps, threads_for((count + 1) * warp_threads), stream, piece, gaps);
    exclusive_sum(gaps.before, count + 1, scratch_, stream);
    std::uint64_t left_out = 0;
    copy_async(&left_out, gaps.before + count, sizeof(left_out), stream);
    synchronize(stream);
    if (left_out == 0) return;
    const std::size_t size = piece.size - left_out;
    result = {text_.reserve(size), size};
    launch("close_gaps", close_gaps, threads_for(size), stream, piece.text, gaps, size, text_.data());
  });
  synchronize(stream);
  return result;
}

}  // namespace breakeven::xml
