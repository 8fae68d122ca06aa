#pragma once

#include "harness/measure/ceilings.hpp"
#include "harness/measure/timing/result.hpp"
#include "harness/store/csv.hpp"

namespace breakeven {

/// The columns of results.csv.
Names result_header(const Description& description);

/// What a row of results.csv says, for a summary.
struct Outcome {
  std::string id;
  Status status;
  std::optional<double> median;
  double bytes;
  std::optional<double> ceiling_share;
  std::string note;
  bool disturbed;
  /// The workers that measured it.
  std::size_t processes;
  bool shares_gpu;
  bool has_dram_share;

  /// True if its note warns that it is faster than its ceiling allows.
  bool is_above_ceiling() const;
};

/// The files of an experiment's folder. The last two exist only where a case has something to put in them.
inline constexpr std::array experiment_tables{"results.csv", "samples.csv", "phases.csv", "quality.csv",
                                              "processes.csv"};

/// One experiment's folder of CSV files.
class ExperimentFiles {
 public:
  /// Opening drops the rows of failed and disturbed cases, whose cause may have passed, so that they are measured
  /// again. It then drops all else of every case that has no row in results.csv.
  /// `cache_bytes` is the size of the CPU's last-level cache.
  ExperimentFiles(const std::filesystem::path& folder, const Description& description, Ceilings ceilings,
                  double cache_bytes);

  /// The row in results.csv goes last: it marks the case as finished.
  const Outcome& add(const Case& c, const Result& result);

  /// Adds a case as another experiment of the run has it.
  void copy_case(const std::string& id, const ExperimentFiles& source);

  /// Drops a case, if it is there.
  void forget(const std::string& id);

  /// Restates every row's share against these ceilings, none of which is below the one that it replaces.
  void raise_ceilings(const Ceilings& raised);

  const std::vector<Outcome>& outcomes() const { return outcomes_; }
  /// Null if the case has no row.
  const Outcome* find(const std::string& id) const;

 private:
  Names result_record(const Case& c, Result result) const;
  /// Drops from every file the cases that have no outcome.
  void drop_unfinished();
  const Outcome& remember(const Outcome& outcome);
  const Names& header_of(const std::string& table) const;
  void append(const std::string& table, const std::vector<Names>& records);

  std::filesystem::path folder_;
  Ceilings ceilings_;
  double cache_bytes_;
  Names header_;
  std::map<std::string, CsvLog> logs_;
  std::vector<Outcome> outcomes_;
  std::map<std::string, std::size_t> places_;
};

}  // namespace breakeven
