#pragma once

#include <memory>

#include "harness/measure/timing/result.hpp"
#include "harness/trace/capture.hpp"

namespace breakeven {

/// What one turn of a case gave.
struct Turn {
  /// Present if the output was checked.
  std::optional<Check> check;
  std::vector<double> seconds;
  /// For each of those, the part that went to other work on the machine.
  std::vector<double> lost_seconds;
  /// Which of the case's processes took the samples.
  int process = 0;
  /// Timed seconds and quality after each step of a training run.
  std::vector<std::pair<double, double>> quality;
};

struct Profile {
  Check check;
  Timeline timeline;
};

/// Runs one case, in this process or outside it. Any call may throw.
class Runner {
 public:
  virtual ~Runner() = default;

  /// Runs the case once, off the clock, and checks its output.
  virtual Check verify() = 0;

  /// How long the work of verify() took, without its check. It is 0 if nothing ran.
  virtual double verified_seconds() const { return 0; }

  /// Times one repetition, or a batch of them. With `checked`, it must check the output; without, it may.
  virtual Turn repeat(bool checked) = 0;

  /// Runs the case exactly once, unchecked, and returns its timed seconds.
  virtual double run_once() { return repeat(false).seconds.at(0); }

  /// Calls repeat() again until the process is not stopped during it, as by Ctrl-Z. Call count_stops() first.
  Turn repeat_without_stop(bool checked);

  /// Warms up, and then captures one repetition, or the first step of a training run. It stands in for the calls above.
  virtual Profile profile(Recorder recorder, bool verifies) = 0;

  virtual std::vector<PhaseTime> phases() = 0;
  virtual Work work() const = 0;
};

/// Expects the GPU to be selected already, for a cuda case.
std::unique_ptr<Runner> make_runner(const Case& c, Input& input, const Context& context, const Policy& policy);

}  // namespace breakeven
