#pragma once

#include <vector>

#include "impls/recode/recode.hpp"

/// What the library's files offer each other.
namespace breakeven::recode {

/// The post's loop, with a range check. It is the reference for every other variant.
Fault plain_loop(Source source, Destination destination, Map map);
Fault plain_parallel_loop(Source source, Destination destination, Map map, int threads);

struct SimdPlan {
  bool prefetch_map = false;
  bool bypass_cache = false;
  bool gather = true;
  /// If not empty, the map at 16 bits an entry, of which L1 holds twice as many. A spare entry follows the last.
  std::vector<std::uint16_t> narrow_map;
};
SimdPlan plan_simd(Source source, Destination destination, Map map, const Options& options);
Fault simd_loop(Source source, Destination destination, Map map, const SimdPlan& plan);
Fault simd_parallel_loop(Source source, Destination destination, Map map, const SimdPlan& plan, int threads);

std::unique_ptr<DeviceEngine> make_cuda_paper(const Options& options);
std::unique_ptr<DeviceEngine> make_cuda_tuned(const Options& options);

}  // namespace breakeven::recode
