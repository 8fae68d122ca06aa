#pragma once

#include <set>

#include "harness/gate/project_policy.hpp"
#include "harness/store/stored_run.hpp"

namespace breakeven {

/// From the worst to the most harmless. `added` is a case that only the new side has a time for, `skipped` one that
/// neither has.
enum class Verdict { wrong, failed, vanished, slower, undecided, faster, same, added, skipped };
inline constexpr std::array<std::string_view, 9> verdict_names{"wrong",  "failed", "vanished", "slower", "undecided",
                                                               "faster", "same",   "new",      "skipped"};
constexpr std::string_view name_of(Verdict verdict) { return verdict_names.at(static_cast<std::size_t>(verdict)); }

struct PhaseGrowth {
  std::string phase;
  double base_seconds;
  double new_seconds;
};

/// What a comparison says of one case.
struct Finding {
  std::string id;
  std::string base_id;
  Verdict verdict;
  Names notes;
  std::optional<double> base_seconds;
  std::optional<double> new_seconds;
  double threshold = 0;
  std::optional<Comparison> comparison;
  std::optional<PhaseGrowth> growth;
  /// The policy's reason for letting it pass.
  std::string accepted;
  /// True if it is undecided because other work disturbed its processes.
  bool disturbed = false;
};

struct Findings {
  /// For people: a commit or a build.
  std::string base;
  std::string candidate;
  std::string machine;
  /// The worst first.
  std::vector<Finding> cases;
  /// As in the policy.
  std::string undecided;
  /// What a reviewer should know of the policy.
  Names cautions;
  /// True if another program measured the cases, which calls for other advice.
  bool is_foreign = false;

  bool compared_any() const;
  /// The exit code that one case asks for, and that of all together.
  int exit_code_of(const Finding& finding) const;
  int exit_code() const;
};

/// Throws an InputError for runs of different machines or data. With a `machine` label, all count as that machine's.
Findings compare_sides(const std::vector<StoredRun>& base, const std::vector<StoredRun>& candidate,
                       const ProjectPolicy& whole_policy, const std::string& machine);

/// A case's place among the base's ids and among the new ones, if it is there.
using IdMatch = std::array<std::optional<std::size_t>, 2>;
/// In the base's order, and then those that only the new side has. A rename counts only if its old id has gone. Of
/// several cases that are renamed to one, the first gets it, and the others have vanished.
std::vector<IdMatch> match_ids(const std::array<Names, 2>& ids, const ProjectPolicy& policy);

/// The policy's reason for accepting what was found, or nothing.
std::string accepted_reason(const std::string& id, const Comparison& comparison, const ProjectPolicy& policy);

/// What `undecided` is settled to.
int exit_code_when_undecided(const std::string& rule);

}  // namespace breakeven
