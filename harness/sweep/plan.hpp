#pragma once

#include "harness/sweep/experiment.hpp"

namespace breakeven {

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
