#pragma once

#include "harness/cli/commands.hpp"
#include "harness/sweep/plan.hpp"

namespace breakeven {

Option scale_option(std::string& text);
Scale parse_scale(const std::string& text);

/// True for a target that can only mean an experiment file. A case id ends in .toml too, if its input does.
bool names_a_file(const std::string& target);

/// The options that say which cases to measure, and on what.
class CaseOptions {
 public:
  /// --scale, --seed, --device and --require.
  std::vector<Option> common();
  /// --set and --input.
  std::vector<Option> selecting();

  Scale scale() const { return scale_.empty() ? default_scale_ : parse_scale(scale_); }
  /// For when --scale is not given.
  void default_to(Scale scale) { default_scale_ = scale; }
  Context context() const;
  const Names& settings() const { return settings_; }

  /// Each target is an experiment file, a suite, a shipped experiment's name, a workload, its Python file or a case id.
  std::vector<Experiment> experiments_named(const Workloads& workloads, const Names& targets) const;

  /// Applies --set and --input, and prints the plans' warnings. An experiment that they do not suit is left out with
  /// a warning, unless all are.
  std::vector<Plan> plans(const std::vector<Experiment>& experiments) const;

  /// False, with a message, if --require asks for a GPU that the machine lacks.
  bool requirement_met(const Json& machine) const;

 private:
  std::vector<Experiment> experiments_in(const Workloads& workloads, const std::string& target) const;

  std::string scale_;
  Scale default_scale_ = Scale::quick;
  std::string seed_ = "1";
  std::string device_ = "0";
  std::string require_;
  std::string input_;
  Names settings_;
};

/// The shipped experiments that a name stands for: all of a workload's, or the one called recode-figure or
/// recode/figure.
std::vector<Experiment> find_shipped(const Workloads& workloads, std::string name, Scale scale);

}  // namespace breakeven
