#pragma once

#include "harness/sweep/experiment.hpp"

namespace breakeven {

/// What an experiment's figure, claims and targets ask of a case, beyond its policy.
struct Demand {
  std::size_t processes = 1;
  /// The same if its ranks turn out to share a GPU, which leaves some claims unmeasured.
  std::size_t processes_on_shared_gpu = 1;
  /// Whether each process is followed by one under Nsight Compute.
  bool dram_share = false;
};

/// An experiment's cases, in groups that share an input.
struct Plan {
  std::string name;
  const Workload* workload;
  Policy policy;
  std::vector<std::vector<Case>> groups;
  /// Its entry in run.json.
  Json record;
  /// Settings that apply to none of its cases, as messages.
  Names warnings;
  /// By case id, for every case.
  std::map<std::string, Demand> demands;

  /// Cuts it down to a shard's part, which the record then lists.
  void keep_only(const std::function<bool(const Case&)>& belongs);
};

/// `arguments` come from --set. They replace the experiment's choices, except that a series that fixes a key to one
/// value stays only if that value is among them.
Plan make_plan(Experiment experiment, const Names& arguments, const Context& context);

/// Throws an InputError unless the workload takes --input, and that exists.
void require_user_input(const Description& description, const Context& context);

/// Says why a case cannot run on a machine, and which cases fit into its memory together.
class Admission {
 public:
  /// `tenants` is how many workers hold such cases at the same time.
  Admission(const Json& machine, Context context, int tenants = 1);

  /// Empty if it can run.
  std::string obstacle(const Case& c) const;

  /// Splits a group of cases that can each run, so that the cases of a batch can be held at once.
  std::vector<std::vector<Case>> batches(const std::vector<Case>& group) const;

 private:
  Context context_;
  std::string gpu_obstacle_;
  double host_bytes_;
  double device_bytes_;
};

/// A rough forecast of the seconds that a case takes, with its part of loading the input.
double forecast_seconds(const Case& c, std::size_t group_size, const Policy& policy, const Context& context);

}  // namespace breakeven
