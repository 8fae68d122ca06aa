#pragma once

#include "harness/os/process.hpp"

namespace breakeven {

/// One run of somebody else's program.
struct TimedCommand {
  double seconds = 0;
  /// Of its largest process. It is never below this program's own, which the kernel passes on to a child.
  double peak_bytes = 0;
  /// Empty if it exited with 0. Else how it ended, and the end of its log.
  std::string failure;
};

/// The launch must name a log. What the command leaves running is killed, also on a timeout or an interrupt.
TimedCommand time_command(Process::Launch launch, double timeout);

}  // namespace breakeven
