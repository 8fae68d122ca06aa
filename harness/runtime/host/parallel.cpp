#include "harness/runtime/parallel.hpp"

#include <algorithm>
#include <exception>

#include "harness/runtime/range_log.hpp"

namespace breakeven {

void parallel_for(std::size_t size, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& body,
                  int threads) {
  if (threads == 1 || size <= grain) {
    for (std::size_t first = 0; first < size; first += grain) body(first, std::min(grain, size - first));
    return;
  }
  std::exception_ptr failure;
  const SharedRanges ranges;
#pragma omp parallel num_threads(threads)
  {
    const SharedRanges::Helper helper(ranges);
#pragma omp for schedule(dynamic) nowait
    for (std::size_t first = 0; first < size; first += grain) {
      try {
        body(first, std::min(grain, size - first));
      } catch (...) {
#pragma omp critical
        if (!failure) failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace breakeven
