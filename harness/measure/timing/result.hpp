#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "harness/measure/workload.hpp"
#include "harness/runtime/phase.hpp"

namespace breakeven {

enum class Status { ok, wrong, failed, skipped };
inline constexpr std::array<std::string_view, 4> status_names{"ok", "wrong", "failed", "skipped"};
constexpr std::string_view name_of(Status status) { return status_names.at(static_cast<std::size_t>(status)); }

/// A counter that Nsight Compute gives: the share of the GPU memory's peak bandwidth that a case's kernels use.
inline constexpr const char* dram_share_counter = "dram_share";

/// With --energy: the GPU's joules for one repetition, and its mean power by its energy counter and by its sensor.
inline constexpr const char* joules_counter = "gpu_joules";
inline constexpr const char* counter_watts_counter = "gpu_counter_watts";
inline constexpr const char* sensor_watts_counter = "gpu_sensor_watts";

/// The most memory that a tool held in the command scope.
inline constexpr const char* peak_memory_counter = "peak_memory_bytes";

struct Sample {
  int process;
  int round;
  double seconds;
  /// The part of those seconds that went to other work on the machine.
  double lost_seconds = 0;
};

/// How good a training run was after so many timed seconds.
struct QualityPoint {
  int round;
  double seconds;
  double quality;
};

/// All that is known of a finished case. Only an `ok` one has samples, and even that may have none.
struct Result {
  Status status = Status::ok;
  std::string note;
  std::vector<Sample> samples;
  std::vector<PhaseTime> phases;
  std::vector<QualityPoint> quality;
  Work work;
  /// True if other work spoilt its times. No verdict may rest on such a result.
  bool disturbed = false;
  /// If it joins several workers' results: each one's own numbers, by their names in processes.csv.
  std::vector<std::map<std::string, double>> processes;

  std::vector<double> seconds() const {
    std::vector<double> times;
    times.reserve(samples.size());
    for (const Sample& sample : samples) times.push_back(sample.seconds);
    return times;
  }

  void add_note(const std::string& more) { note += (note.empty() || more.empty() ? "" : "; ") + more; }
};

/// When to stop repeating a case.
struct Policy {
  std::size_t min_repetitions;
  std::size_t max_repetitions;
  /// Seconds of repeating, after which the minimum is enough.
  double budget;
  /// The half-width of the median's interval, as a share of the median, that is tight enough.
  double precision;
  /// Timed seconds after which a training run that has not reached its target is given up.
  double training_budget;
  /// How often a worker measures a case that is disturbed, before it keeps that result and marks it.
  std::size_t attempts = 1;
  /// Fresh workers, in each of which all of the above applies.
  std::size_t processes = 1;
  /// Whether a cuda case is repeated afterwards, to record its energy.
  bool energy = false;
  /// Whether a case is run again afterwards, to record its phases.
  bool phases = true;
};

constexpr Policy default_policy(Scale scale) {
  constexpr std::array<Policy, 4> policies{
      {{2, 3, 0.02, 0.05, 2, 1}, {3, 30, 0.1, 0.02, 10, 3}, {3, 100, 0.25, 0.01, 30, 3}, {3, 100, 0.7, 0.01, 30, 1}}};
  return policies.at(static_cast<std::size_t>(scale));
}

}  // namespace breakeven
