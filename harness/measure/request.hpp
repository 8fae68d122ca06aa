#pragma once

#include "harness/measure/workload.hpp"
#include "harness/trace/capture.hpp"

namespace breakeven {

/// What the harness asks of a process of its own program that runs a case outside the worker: a rank, or a cold one.
struct OutsideRequest {
  Case c;
  std::filesystem::path folder;
  std::filesystem::path output;
  std::filesystem::path response;
  std::size_t min_repetitions;
  std::size_t max_repetitions;
  double budget;
  int device;
  /// Present if the last repetition is to be profiled.
  std::optional<Recorder> recorder;

  static OutsideRequest read(const Workloads& workloads, const std::filesystem::path& file);

  /// One rank decides for all, or they would wait for each other for ever.
  bool wants_more(std::size_t repetitions, double seconds_spent) const {
    return repetitions < min_repetitions || (repetitions < max_repetitions && seconds_spent < budget);
  }

  struct Answer {
    std::vector<double> seconds;
    std::map<std::string, double> counters;
    std::vector<PhaseTime> phases;
    std::string note;
    /// A cold process gives this in place of seconds.
    double finished_at = 0;
    /// The longest that one of a cold process's threads had waited for a core by then.
    double waited = 0;
  };

  /// From one rank.
  void respond(const Answer& answer) const;
};

/// Where a process leaves its trace.
std::filesystem::path trace_file(const std::filesystem::path& response, int rank);

/// Profiles a repetition if the request asks for that, and does nothing otherwise. It is made before the warm-up.
class RequestedCapture {
 public:
  RequestedCapture(const OutsideRequest& request, bool uses_gpu, int rank = 0, Capture::Barrier barrier = {});

  void start();
  void stop();

 private:
  std::optional<Capture> capture_;
  std::filesystem::path file_;
  Capture::Barrier barrier_;
};

}  // namespace breakeven
