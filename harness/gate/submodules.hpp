#pragma once

#include <filesystem>
#include <string>

/// Git moves a worktree from commit to commit without its submodules, so a build would take another commit's.
namespace breakeven {

/// Before `tree` is moved to `commit`: deletes the submodules that this commit does not have.
void remove_dropped_submodules(const std::filesystem::path& tree, const std::string& commit);

/// Gives `tree` the submodules that its commit pins, and theirs. Their commits come from the user's checkout, and from
/// their own address if it lacks them. One that the user has not checked out is left empty, as it is there.
void check_out_submodules(const std::filesystem::path& tree, const std::filesystem::path& users_checkout);

}  // namespace breakeven
