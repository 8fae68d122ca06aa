#pragma once

#include "harness/advise/trial.hpp"
#include "harness/measure/json.hpp"

namespace breakeven {

/// A GPU's times from a stored run, for a machine that has none.
class ReferenceGpu {
 public:
  /// Takes a run, or a folder of runs. Throws an InputError unless one has swept the workload's size on a GPU.
  ReferenceGpu(const std::filesystem::path& folder, const Workloads& workloads, const Workload& workload);

  /// Adds the GPU's time for each setup that a sweep covers. `input` is one of the trial's cases.
  void estimate(const Case& input, Trial& trial) const;

  bool covers(Scope scope) const;
  /// The `machine` and the `ceilings` of its run.json.
  const Json& machine() const { return machine_; }
  const Json& ceilings() const { return ceilings_; }

 private:
  struct Point {
    std::string case_id;
    double seconds;
    double items_a_byte;
  };
  /// Cases that differ in size alone.
  struct Sweep {
    Case sizeless;
    std::map<double, Point> points;

    double seconds_at(double size) const;
    const Point& nearest(double size) const;
  };

  const Sweep* most_alike(Setup setup, const Case& input, const Trial& trial) const;

  std::vector<Sweep> sweeps_;
  Json machine_;
  Json ceilings_;
};

}  // namespace breakeven
