#pragma once

#include "harness/sweep/plan.hpp"

namespace breakeven {

/// A case, once for all the plans that hold it.
struct ScheduledCase {
  Case c;
  /// The places of those plans.
  std::vector<std::size_t> plans;
  /// The strictest of their policies, with the processes that their claims need.
  Policy policy;
  std::size_t processes_on_shared_gpu = 1;
  bool needs_dram_share = false;

  std::size_t processes(bool shares_gpu) const { return shares_gpu ? processes_on_shared_gpu : policy.processes; }
};

/// The cases that share an input, and so a worker, whichever experiments they belong to.
using ScheduledGroup = std::vector<ScheduledCase>;

/// The groups are in the order in which the plans first name their inputs.
std::vector<ScheduledGroup> schedule(const std::vector<Plan>& plans);

}  // namespace breakeven
