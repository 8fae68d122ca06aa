#pragma once

#include <cstdint>

#include "harness/runtime/backend.hpp"

namespace breakeven::recode {

/// What an engine's loops and kernels report, and a ReferenceError is made from. It is twice a bad reference's
/// position, plus one if its new value is too wide. So the minimum over all threads is the first fault in the column.
using Fault = unsigned long long;  // the type that atomicMin takes
inline constexpr Fault no_fault = ~Fault{0};

BREAKEVEN_HOST_DEVICE constexpr Fault outside_map(std::uint64_t position) { return 2 * position; }
BREAKEVEN_HOST_DEVICE constexpr Fault too_wide(std::uint64_t position) { return 2 * position + 1; }

constexpr std::uint64_t position_of(Fault fault) { return fault / 2; }

/// Turns a fault in a slice that starts at `first` into the same fault in the whole column.
constexpr Fault shifted(Fault fault, std::uint64_t first) { return fault == no_fault ? fault : fault + 2 * first; }

}  // namespace breakeven::recode
