#pragma once

#include "harness/cli/case_options.hpp"

namespace breakeven {

/// What `run` and `reproduce` share: all but the choice of experiments.
class SweepCommand : public Command {
 public:
  explicit SweepCommand(const Invocation& invocation) : invocation_(invocation) {}
  int run() final;

 protected:
  virtual std::vector<Experiment> experiments() const = 0;

  /// `own` followed by the options that both commands take.
  std::vector<Option> options_after(std::vector<Option> own);

  const Workloads& workloads() const { return invocation_.workloads; }

  CaseOptions cases_;

 private:
  std::vector<Plan> make_plans() const;
  int measure(const std::vector<Plan>& plans, const Json& machine, const std::filesystem::path& out) const;
  std::string resume_hint(const std::filesystem::path& out) const;

  const Invocation& invocation_;
  std::string out_;
  std::string repetitions_;
  std::string timeout_ = "600";
  bool dry_run_ = false;
  bool no_report_ = false;
};

}  // namespace breakeven
