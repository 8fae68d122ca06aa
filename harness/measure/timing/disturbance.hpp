#pragma once

#include <sched.h>

#include <map>
#include <string>
#include <vector>

#include "harness/measure/timing/result.hpp"

/// How much of a repetition was lost to other work. A thread loses time while it is ready and waits for a core, and
/// while the hypervisor gives its core to another guest, which Linux calls steal. docs/measuring.md has the rules.
namespace breakeven {

/// True if the repetition lost so much that its time says more of the machine than of the case.
bool is_disturbed(const Sample& sample);

/// True if half the samples or more are disturbed, so that their median rests on one that is.
bool is_disturbed(const std::vector<Sample>& samples);

/// Seconds since the machine started, summed over some cores. Linux counts them in steps of 10 ms.
struct CoreTimes {
  double busy = 0;
  double stolen = 0;
};
CoreTimes read_core_times(const cpu_set_t& cores, const std::filesystem::path& file = "/proc/stat");

/// What the scheduler has counted for one thread.
struct ThreadTimes {
  double ran = 0;
  double waited = 0;
};

/// Measures what a case that runs in this process loses, from the meter's construction on. It reads files, so it is
/// made and asked while no clock runs.
class DisturbanceMeter {
 public:
  explicit DisturbanceMeter(const Case& c);

  /// The time that the case's threads waited for other work, plus the steal of an average core.
  double lost_seconds() const;

 private:
  std::map<std::string, ThreadTimes> read_threads() const;

  int threads_;
  cpu_set_t cores_;
  double stolen_;
  std::map<std::string, ThreadTimes> times_;
};

/// How long this process has waited for other work since it started. For a case in the cold scope.
double seconds_waited_so_far(const Case& c);

/// Measures how other work disturbs a case that runs in a child process, from the meter's construction until that
/// child has been waited for.
class ChildDisturbanceMeter {
 public:
  /// First lets this process's own threads fall asleep, or they would take the child's cores.
  explicit ChildDisturbanceMeter(const Case& c);

  /// Shares of the time so far. `stolen` is for a child that reports its own waits. `taken` is for any other: it is the
  /// part of the cores that the case needs which went to other processes or to other guests.
  struct Shares {
    double stolen;
    double taken;
  };
  Shares shares() const;

 private:
  cpu_set_t cores_;
  int needed_cores_;
  double start_ = 0;
  double own_seconds_ = 0;
  CoreTimes times_;
};

}  // namespace breakeven
