#pragma once

#include <functional>

#include "harness/measure/request.hpp"
#include "harness/mpi/placement.hpp"

/// What the program does within each rank, in a tool and in an mpi case. harness/measure/ranks.hpp starts the ranks.
namespace breakeven {

/// Runs `work`. If that throws, it prints the message and ends the whole job, so that no rank waits for this one. The
/// exit code is that for bad input after an InputError, and that for a failed case otherwise.
void run_or_abort(const World& world, const std::function<void()>& work);

/// One rank's share of a case.
struct RankWork {
  /// Runs before each step, off the clock.
  std::function<void()> reset;
  /// The work that is timed.
  std::function<void()> step;
  /// Spoils the result before the last step, so that whatever that step leaves unwritten fails the check.
  std::function<void()> poison;
};

/// Warms up, records the phases of one step, and times as many more as the request asks for. A step lasts until the
/// slowest rank is done. In the cold scope it does one step, and notes when that ended. All ranks call it, and rank 0
/// responds with the answer once it has written the output.
OutsideRequest::Answer time_on_ranks(const World& world, const OutsideRequest& request, const RankPlacement& placement,
                                     const RankWork& work);

}  // namespace breakeven
