#pragma once

#include <cmath>

#include "harness/advise/forecast.hpp"
#include "harness/advise/reference.hpp"
#include "harness/advise/search.hpp"
#include "harness/sweep/plan.hpp"
#include "harness/tool/status_line.hpp"

namespace breakeven {

/// Measures a workload's best variants on this machine, verified as in any run.
class WorkloadTestbed final : public Testbed {
 public:
  /// `settings` come from --set. With a `reference`, the GPU's times are its estimates.
  /// A trial that would not be cleared away by `deadline` is given up.
  WorkloadTestbed(const Workload& workload, const Names& settings, Context context, const Json& machine,
                  const ReferenceGpu* reference, double deadline);

  std::optional<Trial> measure(double size, const Scopes& scopes) override;
  std::optional<double> whole_size() const override { return whole_; }
  double largest_size() const override;
  double now() const override;

  /// Those that both sides offer.
  Scopes scopes() const;
  /// The GPU's selected scopes that the reference run has no sweep of, from the innermost on.
  Scopes unswept_scopes() const;
  double smallest_size() const;
  std::string dataset() const { return cases_.front().dataset.base; }

  const Description& description() const { return cases_.front().workload->description(); }
  const std::filesystem::path& user_input() const { return context_.user_input; }

  /// Whether the user's input is one file of plain text.
  bool has_plain_input() const;
  /// Whether the tool would read the user's input in another way than it reads the files of the command scope.
  bool reads_otherwise() const;
  /// If so: a side's times on both, once the whole input has been timed. `side` is omp for the CPU, or cuda.
  std::optional<ReadingTimes> reading_times(Backend side) const;

  bool measures_gpu() const { return reference_ == nullptr; }
  /// Without a GPU here, replaces the trial's GPU timings by the reference's for its size.
  void estimate_gpu(Trial& trial) const;
  /// The GPU memory that the workload expects to need.
  double device_bytes(Setup setup, double size) const;

  /// Cases that were wrong or failed, with the reason.
  const Names& failures() const { return failures_; }
  /// Why the last size could not be measured, or nothing.
  const std::string& obstacle() const { return obstacle_; }

 private:
  /// With the size axis, the head or the repeats that come nearest to that size.
  Case sized(Case c, double size) const;
  /// Empty if the input cannot have that size.
  std::vector<Case> cases_at(double size, const Scopes& scopes) const;
  /// `budget` is the seconds for which each case is repeated.
  Trial run(const std::vector<Case>& cases, bool trains, double budget = 0.05);
  void time_reading(const Trial& latest, bool trains);

  const Axis& size_axis_;
  Context context_;
  Admission admission_;
  const ReferenceGpu* reference_;
  double deadline_;
  std::vector<Case> cases_;
  std::optional<double> whole_;
  /// The command on the whole input, as plain text and as it is given.
  std::optional<Trial> reading_;
  /// Such as a training run that missed its target. No larger head can mend that.
  bool whole_gave_no_time_ = false;
  /// From here on one thread is too slow to matter, and too slow to wait for.
  double sequential_limit_ = INFINITY;
  double least_readable_ = INFINITY;
  /// Why each head that was tried could not be read.
  Names refusals_;
  Names failures_;
  std::string obstacle_;
  StatusLine status_;
};

/// A size for people: 1.50 MiB, or 4000 documents.
std::string format_size(const Axis& axis, double size);

}  // namespace breakeven
