#include <algorithm>

#include "harness/runtime/parallel.hpp"
#include "harness/runtime/range_log.hpp"
#include "impls/recode/core/backends.hpp"

namespace breakeven::recode {

Fault plain_parallel_loop(Source source, Destination destination, Map map, int threads) {
  // OpenMP's static schedule, with its boundaries moved to whole words so that it serves packed columns too.
  const std::size_t share = divide_up(divide_up(source.size, threads), group_size) * group_size;
  Fault fault = no_fault;
  const SharedRanges ranges;
#pragma omp parallel for schedule(static) num_threads(threads) reduction(min : fault)
  for (std::size_t first = 0; first < source.size; first += share) {
    const SharedRanges::Helper helper(ranges);
    const std::size_t count = std::min(share, source.size - first);
    const Fault found = plain_loop(source.slice(first, count), destination.slice(first, count), map);
    fault = std::min(fault, shifted(found, first));
  }
  return fault;
}

Fault simd_parallel_loop(Source source, Destination destination, Map map, const SimdPlan& plan, int threads) {
  // A few pieces for each thread even out a slow core; a piece under the least costs more to hand out than to do.
  constexpr std::size_t least_piece = std::size_t{1} << 13;
  constexpr std::size_t largest_piece = std::size_t{1} << 19;
  const std::size_t even_piece = divide_up(source.size, least_piece * 4 * threads) * least_piece;
  Fault fault = no_fault;
  const auto recode_piece = [&](std::size_t first, std::size_t count) {
    const Fault found = simd_loop(source.slice(first, count), destination.slice(first, count), map, plan);
    if (found == no_fault) return;
#pragma omp critical
    fault = std::min(fault, shifted(found, first));
  };
  parallel_for(source.size, std::min(even_piece, largest_piece), recode_piece, threads);
  return fault;
}

}  // namespace breakeven::recode
