#pragma once

#include "harness/store/experiment_files.hpp"
#include "harness/store/run_folder.hpp"
#include "harness/sweep/plan.hpp"

namespace breakeven {

struct SweepOptions {
  Context context;
  /// Sets the size of the buffers on which ceilings are measured.
  Scale scale;
  /// Seconds that one case may take in all.
  double timeout;
  Names command;
};

/// Measures every case of the plans that the folder does not hold yet. Returns each plan's outcomes, old and new.
std::vector<std::vector<Outcome>> run_sweep(const std::vector<Plan>& plans, const Json& machine, RunFolder& folder,
                                            const SweepOptions& options);

/// A status with its time, throughput and share of the ceiling, or with its reason.
std::string describe(const Outcome& outcome);

}  // namespace breakeven
