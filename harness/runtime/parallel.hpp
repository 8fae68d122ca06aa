#pragma once

#include <cstddef>
#include <functional>

#include "harness/runtime/system.hpp"

namespace breakeven {

/// Returns the quotient, rounded up.
constexpr std::size_t divide_up(std::size_t value, std::size_t divisor) { return (value + divisor - 1) / divisor; }

/// Calls `body(first, count)` for pieces of `grain` that cover [0, size). Idle threads take the next piece, so a
/// disturbed core does not hold up the rest. An exception reaches the caller once all threads have stopped.
void parallel_for(std::size_t size, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& body,
                  int threads = usable_threads());

}  // namespace breakeven
