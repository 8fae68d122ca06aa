#pragma once

#include <cmath>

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
  double now() const override;

  /// Those that both sides offer.
  Scopes scopes() const;
  double smallest_size() const;
  std::string dataset() const { return cases_.front().dataset.base; }

  /// Cases that were wrong or failed, with the reason.
  const Names& failures() const { return failures_; }
  /// Why the last size could not be measured, or nothing.
  const std::string& obstacle() const { return obstacle_; }

 private:
  /// Empty if the input cannot have that size.
  std::vector<Case> cases_at(double size, const Scopes& scopes) const;
  Trial run(const std::vector<Case>& cases, bool trains);

  const Axis& size_axis_;
  Context context_;
  Admission admission_;
  const ReferenceGpu* reference_;
  double deadline_;
  std::vector<Case> cases_;
  std::optional<double> whole_;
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
