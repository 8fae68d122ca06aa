#pragma once

#include "harness/gate/project_policy.hpp"
#include "harness/os/files.hpp"

namespace breakeven {

/// One side of `ab`: a binary or a Python file as it was given, or a revision that was built in a worktree of the
/// cache.
struct Contender {
  /// As the user wrote it.
  std::string name;
  std::filesystem::path binary;
  /// These are empty for a binary.
  std::string commit;
  std::filesystem::path worktree;
  /// Keeps other runs from building in the worktree.
  Descriptor lock{-1};
  /// This program runs the side, since the code to judge is that of workloads in Python.
  bool is_python = false;

  /// The current folder's counterpart in the worktree, or the nearest above it that the revision has. Empty for a
  /// binary.
  std::filesystem::path own_folder() const;

  /// What starts the side's program. A side in Python also gets these NAME=VALUE entries.
  Names command(const Names& environment) const;

  /// Without any, its own policy's suite. A committed file that the user has not changed is its own version of that.
  Names own_targets(const Names& targets, const ProjectPolicy& policy) const;
};

/// Throws an InputError if the name is no program, Python file or revision. A revision is not built yet.
Contender find_contender(const std::string& name);

/// What the user may have overlooked in choosing these two.
Names cautions_about(const Contender& base, const Contender& candidate);

/// True if there are targets, and each is a workload in Python, one of its cases, or an experiment file on such alone.
bool are_in_python(const Names& targets);

/// Builds a revision with its own policy's command, or else with this one's. A few worktrees are kept and moved from
/// commit to commit, so that a build is either at hand or incremental. Python needs no command.
void build(Contender& contender, const ProjectPolicy& policy);

}  // namespace breakeven
