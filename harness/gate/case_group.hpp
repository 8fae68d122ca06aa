#pragma once

#include "harness/gate/side_link.hpp"
#include "harness/stats/comparison.hpp"

namespace breakeven {

/// The base and the new side, in that order.
template <class T>
using BothSides = std::array<T, 2>;

/// A case on both sides.
struct PairedCase {
  /// Empty for a side that cannot run it, or has written its row.
  BothSides<std::string> ids;
  /// Of the pairs so far.
  BothSides<Processes> processes;
  /// How long a repetition takes, on both sides together and with all that is not timed.
  double repetition_seconds = 0;

  bool is_open() const { return !ids[0].empty() || !ids[1].empty(); }
  bool has_both_sides() const { return !ids[0].empty() && !ids[1].empty(); }
};

/// The cases that share a worker on each side. They are measured in rounds: a fresh pair of workers each time.
class CaseGroup {
 public:
  /// `repetitions` is for each case and round; with 0 they take about as long as all else in the round.
  CaseGroup(BothSides<SideLink*> sides, bool takes_turns, std::size_t repetitions)
      : sides_(sides), takes_turns_(takes_turns), repetitions_(repetitions) {}

  /// Gives each open case one more pair, unless a worker breaks. Closes those that cannot be compared.
  void run_round();

  /// Has both sides write the case's row.
  void close(PairedCase& paired);

  double last_round_seconds() const { return last_round_seconds_; }

  std::vector<PairedCase> cases;

 private:
  using SideNumbers = std::vector<std::size_t>;

  std::size_t repetitions_for(const PairedCase& paired) const;
  void start(const SideNumbers& sides);
  void take_turns(const SideNumbers& sides, std::size_t index);
  void stop(const SideNumbers& sides);
  void record(std::size_t side, std::size_t index, const Json& answer);
  void keep_results();
  void close_on(std::size_t side, PairedCase& paired);

  BothSides<SideLink*> sides_;
  bool takes_turns_;

  std::size_t repetitions_;
  std::size_t rounds_ = 0;
  double last_round_seconds_ = 0;
  /// Of the last round: starting, loading, verifying and ending.
  double overhead_seconds_ = 0;

  // The round in progress.
  std::vector<BothSides<std::optional<Processes>>> results_;
  std::vector<std::size_t> round_repetitions_;
  BothSides<std::string> checksums_;

  bool broken_ = false;
  int core_ = -1;
};

}  // namespace breakeven
