#pragma once

#include "harness/cli/commands.hpp"
#include "harness/gate/summary.hpp"

namespace breakeven {

/// The options of the commands that pass a verdict.
class GateOptions {
 public:
  /// These formats are offered.
  explicit GateOptions(Names formats = Names(summary_format_names.begin(), summary_format_names.end()))
      : formats_(std::move(formats)) {}

  /// `own` followed by --threshold, --undecided, --policy and --format.
  std::vector<Option> after(std::vector<Option> own);

  /// The project's, with the options on top.
  ProjectPolicy policy() const;
  SummaryFormat format() const;

  /// Prints the findings, and returns the exit code.
  int conclude(const Findings& findings) const;

 private:
  Names formats_;
  std::string threshold_;
  std::string undecided_;
  std::string policy_;
  std::string format_ = "text";
};

}  // namespace breakeven
