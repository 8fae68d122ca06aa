#pragma once

#include "harness/cli/options/case_options.hpp"
#include "harness/sweep/shard.hpp"
#include "harness/sweep/sweep.hpp"

namespace breakeven {

inline constexpr const char* default_timeout = "600";
Option timeout_option(std::string& text);
double parse_timeout(const std::string& text);

Option shard_option(std::string& text);
std::optional<Shard> parse_shard(const std::string& text);

Option machine_option(std::string& text);
Option no_report_option(bool& flag);
Option apart_option(bool& flag);

/// Draws a finished run's report if it is `wanted`, and returns the exit code.
int finish_with_report(const std::filesystem::path& run, bool wanted, bool passed);

/// What `run`, `reproduce` and a side of `ab` share: all but the choice of experiments.
class SweepCommand : public Command {
 public:
  explicit SweepCommand(const Invocation& invocation) : invocation_(invocation) {}
  int run() final;

 protected:
  virtual std::vector<Experiment> experiments() const = 0;
  virtual Scale default_scale() const { return Scale::quick; }
  virtual int measure(const std::vector<Plan>& plans, const Json& machine, const std::filesystem::path& out) const;
  SweepOptions sweep_options() const;

  /// `own` followed by the options that all take.
  std::vector<Option> options_after(std::vector<Option> own);

  const Workloads& workloads() const { return invocation_.workloads; }

  CaseOptions cases_;

 private:
  std::vector<Plan> make_plans() const;
  int redraw(const std::vector<Plan>& plans) const;
  std::string resume_hint(const std::filesystem::path& out) const;

  const Invocation& invocation_;
  std::string out_;
  std::string repetitions_;
  std::string processes_;
  std::string timeout_ = default_timeout;
  std::string shard_;
  std::string machine_;
  bool timeline_ = false;
  bool energy_ = false;
  bool dry_run_ = false;
  bool redraws_ = false;
  bool no_report_ = false;
};

}  // namespace breakeven
