#pragma once

#include "harness/adapters/adapter.hpp"
#include "harness/gate/worktrees.hpp"

namespace breakeven {

/// A side of `ab --adapter`: a command, or a revision whose binary is the command.
struct AdaptedSide {
  /// Only its name is set for a command.
  Contender contender;
  Names command;
};

/// Throws an InputError if the name is neither a command nor a revision. A revision is not built yet.
AdaptedSide find_adapted_side(const std::string& name, const ProjectPolicy& policy);

struct AdaptedRunOptions {
  /// One of adapter_names.
  std::string adapter;
  /// Without its commands, which are the sides' with `arguments` after them.
  AdapterOptions driving;
  Names arguments;
  double budget;
  /// For run.json.
  Json machine;
  Names command;
};

/// Measures the built sides, and writes their runs to base/ and new/ in `out`. If it is interrupted, those have the
/// rounds that were finished.
void run_adapted(const BothSides<AdaptedSide>& sides, const ProjectPolicy& policy, AdaptedRunOptions options,
                 const std::filesystem::path& out);

}  // namespace breakeven
