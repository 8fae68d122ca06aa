// The published loop, on one thread and on many.
#include <algorithm>

#include "harness/runtime/parallel.hpp"
#include "harness/runtime/range_log.hpp"
#include "impls/recode/core/backends.hpp"
#include "impls/recode/core/packing.hpp"

namespace breakeven::recode {
namespace {

Fault plain_packed_loop(Source source, Destination destination, Map map) {
  BitReader reader(source.words, source.bits);
  BitWriter writer(destination.words, destination.bits);
  for (std::size_t i = 0; i < source.size; ++i) {
    const std::uint32_t reference = reader.next();
    if (reference >= map.size()) return outside_map(i);
    if (map[reference] > largest_value(destination.bits)) return too_wide(i);
    writer.put(map[reference]);
  }
  writer.finish();
  return no_fault;
}

}  // namespace

Fault plain_loop(Source source, Destination destination, Map map) {
  if (source.bits != 32 || destination.bits != 32) return plain_packed_loop(source, destination, map);
  for (std::size_t i = 0; i < source.size; ++i) {
    const std::uint32_t reference = source.words[i];
    if (reference >= map.size()) return outside_map(i);
    destination.words[i] = map[reference];
  }
  return no_fault;
}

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

}  // namespace breakeven::recode
