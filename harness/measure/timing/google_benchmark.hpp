#pragma once

#include "harness/measure/workload.hpp"

namespace breakeven {

/// Runs cases as Google Benchmarks with manual time, under that library's own flags. Cases that share an input must
/// be neighbours. Returns how many were wrong or failed.
std::size_t run_as_google_benchmarks(const std::vector<Case>& cases, const Context& context, const Names& flags);

}  // namespace breakeven
