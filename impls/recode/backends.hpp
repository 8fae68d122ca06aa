#pragma once

#include <functional>

#include "impls/recode/recode.hpp"

/// What the library's files offer each other.
namespace breakeven::recode {

/// The post's loop, with a range check. It is the reference for every other variant.
Fault plain_loop(Source source, Destination destination, Map map);
Fault plain_parallel_loop(Source source, Destination destination, Map map, int threads);

struct SimdPlan {
  bool prefetch_map;
  bool bypass_cache;
};
SimdPlan plan_simd(Source source, Destination destination, Map map, Prefetch prefetch);
Fault simd_loop(Source source, Destination destination, Map map, SimdPlan plan);
Fault simd_parallel_loop(Source source, Destination destination, Map map, SimdPlan plan, int threads);

std::unique_ptr<DeviceEngine> make_cuda_paper(const Options& options);
std::unique_ptr<DeviceEngine> make_cuda_tuned(const Options& options);

}  // namespace breakeven::recode
