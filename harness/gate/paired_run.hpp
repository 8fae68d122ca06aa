#pragma once

#include "harness/gate/case_group.hpp"
#include "harness/gate/project_policy.hpp"
#include "harness/sweep/shard.hpp"

namespace breakeven {

struct PairedRunOptions {
  /// Seconds, after which no round starts for a case that has had one.
  double budget;
  /// For each round, or 0 to choose.
  std::size_t repetitions;
  /// False if one side's worker must end before the other's starts.
  bool takes_turns;
  std::optional<Shard> shard;
  /// For run.json. A commit is empty where the build knows its own.
  Names command;
  BothSides<std::string> commits;
};

/// Whether a case needs no more pairs than these, of which it has at least one. `cases` is how many are compared.
bool is_decided(const std::string& id, const Processes& base, const Processes& candidate, const ProjectPolicy& policy,
                std::size_t cases);

/// What the two sides' run.json share, and no other run has.
std::string new_pairing_id();

/// Matches the sides' cases, and measures each in pairs of fresh processes until it is decided or the budget is spent.
/// The sides' folders then hold the results.
void run_in_pairs(BothSides<SideLink*> sides, const ProjectPolicy& policy, const PairedRunOptions& options);

}  // namespace breakeven
