#pragma once

#include "harness/adapters/adapter.hpp"
#include "harness/gate/project_policy.hpp"

namespace breakeven {

/// Measures an adapter's jobs in pairs of processes, until their cases are decided or the budget is spent.
class AdapterRounds {
 public:
  /// `programs` are moved in memory from round to round, so that neither side keeps a lucky place.
  AdapterRounds(Adapter& adapter, ProjectPolicy policy, std::vector<std::filesystem::path> programs);

  /// If it throws, the rounds that were finished stand. Every job gets one round, however long that takes.
  void run(double budget);

  /// A job that has had no round is an unfinished case.
  std::vector<StoredCase> cases(std::size_t side) const;
  /// How many had a time on both sides in their first round.
  std::size_t compared() const;

 private:
  struct Pair {
    /// Among the job's cases.
    BothSides<std::size_t> places;
    bool is_open = true;
  };
  struct Progress {
    Job job;
    BothSides<std::vector<StoredCase>> cases;
    std::vector<Pair> pairs;
    std::size_t rounds = 0;
    double last_round_seconds = 0;

    bool is_open() const { return rounds == 0 || std::ranges::any_of(pairs, &Pair::is_open); }
  };

  void run_round(Progress& progress);
  void begin(Progress& progress, const BothSides<JobOutcome>& outcomes) const;
  static void extend(Progress& progress, const BothSides<JobOutcome>& outcomes);
  void close_decided(Progress& progress) const;

  Adapter& adapter_;
  ProjectPolicy policy_;
  std::vector<std::filesystem::path> programs_;
  std::size_t moves_ = 0;
  std::vector<Progress> jobs_;
};

}  // namespace breakeven
