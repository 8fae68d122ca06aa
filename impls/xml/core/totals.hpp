#pragma once

#include <algorithm>
#include <cstdint>

#include "harness/runtime/backend.hpp"

namespace breakeven::xml {

/// The counts of a run of the GPU's tiles. Depths count from the start of the run: `</p><a><b/>` ends at depth 0, has
/// its low at -1, and has its peak at 1.
struct Totals {
  std::uint64_t elements;
  std::uint64_t attributes;
  std::int64_t depth;
  std::int64_t low;
  std::int64_t peak;
  /// The tiles that hold a tag, and those that hold a flaw.
  std::uint32_t used_tiles;
  std::uint32_t flawed_tiles;
};

/// The totals of one run followed by another. This is associative, so a prefix scan can use it.
struct JoinTotals {
  BREAKEVEN_HOST_DEVICE Totals operator()(const Totals& a, const Totals& b) const {
#ifndef __CUDA_ARCH__
    using std::max, std::min;
#endif
    return {a.elements + b.elements,        a.attributes + b.attributes,   a.depth + b.depth,
            min(a.low, a.depth + b.low),    max(a.peak, a.depth + b.peak), a.used_tiles + b.used_tiles,
            a.flawed_tiles + b.flawed_tiles};
  }
};

}  // namespace breakeven::xml
