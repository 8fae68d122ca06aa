#pragma once

#include <vector>

#include "harness/stats/median.hpp"

namespace breakeven {

/// The speed-up that one side must exceed to count as the faster.
inline constexpr double least_lead = 1.05;

/// The best CPU's seconds and the best GPU's, at one size.
struct SizePoint {
  double size;
  MedianEstimate cpu;
  MedianEstimate gpu;

  double gpu_speed_up() const { return cpu.median / gpu.median; }
  /// A lead counts if the intervals are apart, and it is larger than one process tends to differ from the next.
  bool gpu_leads() const;
  bool cpu_leads() const;
};

struct BreakEven {
  enum class Kind {
    never,     ///< the GPU leads at no size
    from,      ///< it leads from `size` up to the largest
    always,    ///< it is the faster at every size, and leads at the smallest and the largest
    sometimes  ///< it leads from `low` to `high`, and not at the largest size
  };
  Kind kind = Kind::never;
  double size = 0;
  /// For `from`: the last size at which the CPU leads, or zero, and the first from which the GPU always does.
  double low = 0;
  double high = 0;
};

const char* name_of(BreakEven::Kind kind);

/// Takes one point or more, by ascending size.
BreakEven find_break_even(const std::vector<SizePoint>& points);

}  // namespace breakeven
