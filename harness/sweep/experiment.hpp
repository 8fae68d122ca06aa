#pragma once

#include "harness/measure/json.hpp"
#include "harness/sweep/selection.hpp"

namespace breakeven {

inline constexpr int experiment_format_version = 1;

/// One curve of a figure: the experiment's selection with these choices on top.
struct Series {
  std::string label;
  Selection selection;
};

/// An experiment at one scale. The report reads `figure`, `claims` and `targets` from run.json.
struct Experiment {
  std::string name;
  const Workload* workload;
  Scale scale;
  std::string title;
  std::string description;
  double order = 0;
  /// At paper scale, `reproduce` runs it only if it is named.
  bool is_optional = false;
  Selection selection;
  std::vector<Series> series;
  Policy policy = default_policy(scale);
  /// Whether the cases that a claim rests on get more processes than the policy says. The smoke scale only tries out.
  bool repeats_claims = scale != Scale::smoke;
  Json figure;
  Json claims = Json::array();
  Json targets = Json::array();
  /// Leaves out every case that none of its claims rests on.
  bool is_only_for_claims = false;
  /// Its cases at the large scale are not those of the paper's.
  bool has_large_scale = false;

  Selection selection_for(const Series& one) const {
    Selection merged = one.selection;
    merged.insert(selection.begin(), selection.end());
    return merged;
  }
};

/// The one experiment of a file, or those of a suite. Checks the file at every scale, and throws an InputError with the
/// line of the first mistake.
std::vector<Experiment> read_experiments(const std::filesystem::path& file, const Workloads& workloads, Scale scale);

/// The workloads that an experiment file names, as it names them. It need not be this program that has them.
Names workloads_named_in(const std::filesystem::path& file);

/// Gives an experiment without a file a sweep up to four times the default size, and a figure of where the GPU wins.
void sweep_over_sizes(Experiment& experiment);

/// The experiments that come with these workloads, each workload's in their own order.
std::vector<Experiment> shipped_experiments(const Workloads& workloads, Scale scale);

}  // namespace breakeven
