#pragma once

#include <string>

namespace breakeven {

inline constexpr const char* duration_metric = "gpu__time_duration.sum";
inline constexpr const char* dram_metric = "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed";

/// A table of what limits each kernel, from the CSV of Nsight Compute's raw page in base units. A kernel's longest
/// launch stands for it.
std::string kernel_limits_text(const std::string& csv);

/// From the same table: the share of the GPU memory's peak bandwidth, over the time of all launches together.
double dram_share_of(const std::string& csv);

}  // namespace breakeven
