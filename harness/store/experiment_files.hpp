#pragma once

#include "harness/measure/ceilings.hpp"
#include "harness/measure/timing/result.hpp"
#include "harness/store/csv.hpp"

namespace breakeven {

/// What a row of results.csv says, for a summary.
struct Outcome {
  std::string id;
  Status status;
  std::optional<double> median;
  double bytes;
  std::optional<double> ceiling_share;
  std::string note;
  bool disturbed;
};

/// One experiment's folder of CSV files.
class ExperimentFiles {
 public:
  /// Opening drops the rows of failed and disturbed cases, whose cause may have passed, so that they are measured
  /// again. It then drops the samples and phases of every case that has no row in results.csv.
  ExperimentFiles(const std::filesystem::path& folder, const Description& description, Ceilings ceilings);

  /// The row in results.csv goes last: it marks the case as finished.
  const Outcome& add(const Case& c, const Result& result);

  const std::vector<Outcome>& outcomes() const { return outcomes_; }

 private:
  Names result_record(const Case& c, Result result) const;
  CsvLog quality_log() const;

  std::filesystem::path folder_;
  Ceilings ceilings_;
  Names header_;
  CsvLog results_;
  CsvLog samples_;
  CsvLog phases_;
  std::vector<Outcome> outcomes_;
};

}  // namespace breakeven
