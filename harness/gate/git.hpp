#pragma once

#include <filesystem>
#include <optional>

#include "harness/os/process.hpp"

namespace breakeven {

/// What git prints when run in `folder`, without the last line end. Empty if it fails or is not installed.
std::optional<std::string> ask_git(const std::filesystem::path& folder, const Names& arguments);

/// The full name of the commit that a revision stands for.
std::optional<std::string> find_commit(const std::filesystem::path& folder, const std::string& revision);

/// Runs git in `folder` without the repository's hooks, and says whether it succeeded. Its messages are shown.
bool run_git(const std::filesystem::path& folder, Names arguments);

/// Runs a command in `folder`. A hook's variables are unset, since they would point git back at the user's checkout.
Ending run_detached_from_checkout(const std::filesystem::path& folder, const Names& command);

}  // namespace breakeven
