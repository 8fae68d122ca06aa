#pragma once

#include "harness/gate/project_policy.hpp"
#include "harness/stats/change_points.hpp"
#include "harness/store/history_store.hpp"

namespace breakeven {

/// One case on one machine, for as long as its data and its anchor stay the same.
struct Trend {
  struct Point {
    const HistoryEntry* entry;
    double seconds;
    /// What is searched for changes: with an anchor, the ratio times the anchor's usual seconds; else the fastest
    /// repetition, which follows the machine's load less than the median does.
    double value;
    /// Its time over the anchor's, or zero without one.
    double ratio;
  };
  struct Change {
    ChangePoint point;
    /// The policy's reason for letting it pass.
    std::string accepted;
  };

  std::string machine;
  std::string id;
  std::string anchor;
  double threshold = 0;
  std::vector<Point> points;
  std::vector<Change> changes;
  /// The present level over the best earlier one, without the slowdowns that were accepted.
  double drift = 1;
  /// True if the machine's latest commit has it. Only such a trend can fail a check.
  bool current = false;
  /// The last run over the level before it, if it stands out and is too recent for a change point. Otherwise zero.
  double unconfirmed = 0;
  /// The policy's reason for its end, if it is not current.
  std::string removal;

  bool is_long_enough() const { return points.size() >= fewest_for_change_points; }
  bool has_regressed() const { return current && drift > 1 + threshold; }
};

/// A case that is wrong or failed at a machine's latest commit, or that has vanished at any and not come back.
struct Breakage {
  /// The run that shows it.
  const HistoryEntry* entry;
  std::string id;
  std::string status;
};

/// Points into the entries that it was made from.
struct Trends {
  std::vector<Trend> trends;
  std::vector<Breakage> broken;
  /// The cases of which a machine's latest commit has only times that other work disturbed.
  Names disturbed;
  /// As in the policy.
  std::string undecided;

  int exit_code() const;
};

/// `entries` are in the order of their commits. Without `patterns`, all cases count.
Trends find_trends(const std::vector<HistoryEntry>& entries, const ProjectPolicy& policy, const Names& patterns);

}  // namespace breakeven
