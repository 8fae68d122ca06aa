#pragma once

#include <functional>
#include <optional>
#include <span>

#include "harness/measure/timing/result.hpp"

/// The joules that the GPU takes for one repetition. Its energy counter moves only about ten times a second, so the
/// case is repeated for many of the counter's steps.
namespace breakeven {

class GpuMonitor;

/// What the driver said at one moment.
struct EnergyReading {
  double time;
  /// The counter, which only rises.
  double joules;
  /// The power sensor, which is an average over up to a second.
  double watts;
};

/// The mean power between the first and the last step of the counter.
struct MeanPower {
  double by_counter;
  double by_sensor;
};
/// Returns nothing unless the counter has moved twice.
std::optional<MeanPower> mean_power(std::span<const EnergyReading> readings);

/// Repetitions that ran one after another.
struct RepeatedRuns {
  std::size_t count = 0;
  /// The time on their clocks, and the time from the first one's start to the last one's end.
  double timed_seconds = 0;
  double all_seconds = 0;
};
/// The untimed work between repetitions is taken to leave the GPU idle, and is not charged to them.
double joules_a_run(const RepeatedRuns& runs, double mean_watts, double idle_watts);

/// Repeats `run`, which returns its timed seconds, for two seconds or more. Adds the energy counters to the result, or
/// a note that says why it has none.
void record_energy(const GpuMonitor& monitor, const std::function<double()>& run, Result& result);

}  // namespace breakeven
