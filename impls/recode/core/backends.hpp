#pragma once

#include <vector>

#include "impls/recode/recode.hpp"

/// What the library's files offer each other.
namespace breakeven::recode {

/// The published loop, with a range check. It is the reference for every other variant.
Fault plain_loop(Source source, Destination destination, Map map);
Fault plain_parallel_loop(Source source, Destination destination, Map map, int threads);

/// How the tuned CPU loop goes about one call.
struct SimdPlan {
  bool prefetch_map = false;
  bool bypass_cache = false;  ///< whether the output is written with streaming stores
  bool gather = true;         ///< whether the map is read with gather instructions, or lane by lane
  /// The map at 16 bits an entry, so that L1 holds twice as much of it, or nothing. A spare entry follows the last.
  std::vector<std::uint16_t> narrow_map;
};
SimdPlan plan_simd(Source source, Destination destination, Map map, const Options& options);
Fault simd_loop(Source source, Destination destination, Map map, const SimdPlan& plan);
Fault simd_parallel_loop(Source source, Destination destination, Map map, const SimdPlan& plan, int threads);

std::unique_ptr<DeviceEngine> make_cuda_paper(const Options& options);
std::unique_ptr<DeviceEngine> make_cuda_tuned(const Options& options);

}  // namespace breakeven::recode
