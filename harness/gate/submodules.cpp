#include "harness/gate/submodules.hpp"

#include <fmt/format.h>

#include <map>

#include "harness/gate/git.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

/// The commit that each submodule is pinned to, by its path.
std::map<std::string, std::string> pins_of(const fs::path& tree, const std::string& commit) {
  constexpr std::string_view pin_start = "160000 commit ";
  std::map<std::string, std::string> pins;
  for (const std::string& entry : split(ask_git(tree, {"ls-tree", "-r", "-z", commit}).value_or(""), '\0')) {
    const std::size_t tab = entry.find('\t');
    if (entry.starts_with(pin_start))
      pins[entry.substr(tab + 1)] = entry.substr(pin_start.size(), tab - pin_start.size());
  }
  return pins;
}

/// Without this test, git would answer for the repository around the folder.
bool is_repository(const fs::path& folder) { return fs::exists(folder / ".git"); }

/// Moves a submodule that is there already, so that the build stays incremental.
bool move_to(const fs::path& submodule, const std::string& commit) {
  if (!is_repository(submodule) || !find_commit(submodule, commit)) return false;
  remove_dropped_submodules(submodule, commit);
  return run_git(submodule, {"checkout", "--quiet", "--force", "--detach", commit});
}

}  // namespace

void remove_dropped_submodules(const fs::path& tree, const std::string& commit) {
  const auto kept = pins_of(tree, commit);
  for (const auto& [path, pin] : pins_of(tree, "HEAD")) {
    if (!kept.contains(path)) fs::remove_all(tree / path);
  }
}

void check_out_submodules(const fs::path& tree, const fs::path& users_checkout) {
  for (const auto& [path, pin] : pins_of(tree, "HEAD")) {
    const fs::path submodule = tree / path;
    const fs::path users = users_checkout / path;
    if (!move_to(submodule, pin)) {
      fs::remove_all(submodule);
      fs::create_directories(submodule);
      // A folder that the user has left empty is not needed, or is fetched by the build.
      if (!is_repository(users) && fs::is_directory(users)) continue;
      const bool is_at_hand = is_repository(users) && find_commit(users, pin);
      const bool is_there =
          is_at_hand ? run_git(tree, {"clone", "--quiet", "--shared", "--no-checkout", "--", users, path}) &&
                           move_to(submodule, pin)
                     : run_git(tree, {"submodule", "--quiet", "update", "--init", "--force", "--checkout", "--", path});
      if (!is_there)
        throw InputError(fmt::format("{}: git could not check out its commit {}; its reason is above", path, pin));
    }
    check_out_submodules(submodule, users);
  }
}

}  // namespace breakeven
