#include "harness/gate/worktrees.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "harness/gate/git.hpp"
#include "harness/gate/submodules.hpp"
#include "harness/os/cache_root.hpp"
#include "harness/python/python_workload.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/hash.hpp"
#include "harness/sweep/experiment.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

// Both sides, and one more so that going back to the last revision costs nothing.
constexpr std::size_t kept_worktrees = 3;

/// A worktree, with a stamp that says what it has built and a lock, both beside it.
class Slot {
 public:
  Slot(const fs::path& pool, std::size_t number) : tree_(pool / fmt::format("breakeven-ab-{}", number)) {}

  const fs::path& tree() const { return tree_; }
  fs::path stamp() const { return tree_.string() + ".built"; }
  fs::path lock_file() const { return tree_.string() + ".lock"; }

  fs::file_time_type last_used() const {
    std::error_code never;
    return fs::last_write_time(stamp(), never);
  }

  /// Empty if another run holds it.
  std::optional<Descriptor> lock(int kind) const {
    Descriptor file = open_file(lock_file(), O_RDWR | O_CREAT);
    if (flock(file.get(), kind | LOCK_NB) != 0 && errno == EWOULDBLOCK) return std::nullopt;
    return file;
  }

 private:
  fs::path tree_;
};

fs::path git_folder_of(const fs::path& checkout) {
  const auto folder = ask_git(checkout, {"rev-parse", "--git-common-dir"});
  return folder ? fs::weakly_canonical(checkout / *folder) : fs::path();
}

/// A file's path from the top of the checkout, if git tracks it.
std::optional<fs::path> tracked_path(const fs::path& file) {
  const auto listed = ask_git(".", {"ls-files", "-z", "--full-name", "--error-unmatch", "--", file.string()});
  if (!listed) return std::nullopt;
  return listed->substr(0, listed->find('\0'));
}

/// The same, unless the user has changed it.
std::optional<fs::path> committed_path(const fs::path& file) {
  return ask_git(".", {"diff", "--quiet", "HEAD", "--", file.string()}) ? tracked_path(file) : std::nullopt;
}

/// The id of a case in Python starts with its file. Any other target comes back whole.
std::string file_part(const std::string& target) {
  const std::size_t end = target.find(".py:");
  return end == std::string::npos ? target : target.substr(0, end + 3);
}

fs::path top_of_checkout() { return ask_git(".", {"rev-parse", "--show-toplevel"}).value_or("."); }

/// Where in a checkout the policy's command runs: its own folder, or the top if it lies outside.
fs::path build_folder_of(const ProjectPolicy& policy) {
  const fs::path below_top = fs::relative(policy.file.parent_path(), top_of_checkout());
  return below_top.empty() || *below_top.begin() == ".." ? "." : below_top;
}

/// What a revision's policy says, unless the user's own is changed or not committed.
ProjectPolicy own_policy(const Contender& contender, const ProjectPolicy& policy) {
  return policy.file.empty() || !committed_path(policy.file) ? ProjectPolicy() : policy.as_of(contender.commit);
}

void check_out(const std::string& commit, const fs::path& tree) {
  const bool is_ours = fs::exists(tree / ".git") && git_folder_of(tree) == git_folder_of(fs::current_path());
  if (is_ours) remove_dropped_submodules(tree, commit);
  if (!is_ours || !run_git(tree, {"checkout", "--quiet", "--force", "--detach", commit})) {
    fs::remove_all(tree);
    if (!run_git(".", {"worktree", "add", "--quiet", "--force", "--detach", tree.string(), commit}))
      throw InputError(tree.string() + ": git could not create this worktree; its reason is above");
  }
  check_out_submodules(tree, top_of_checkout());
}

struct Lease {
  Slot slot;
  Descriptor lock;
  bool is_built;
};

/// Locks the slot that has this stamp, or else the one that can best be spared.
Lease take_slot(const std::string& stamp) {
  if (!cache_root()) throw InputError("revisions are built in the cache; set BREAKEVEN_CACHE to a folder");
  const fs::path pool =
      fs::absolute(*cache_root()) / "worktrees" / checksum(git_folder_of(fs::current_path()).string());
  make_folder(pool);
  std::vector<Slot> slots;
  while (slots.size() < kept_worktrees || fs::exists(Slot(pool, slots.size()).lock_file()))
    slots.emplace_back(pool, slots.size());
  std::ranges::stable_sort(slots, {}, &Slot::last_used);

  for (const Slot& slot : slots) {
    std::optional<Descriptor> lock = slot.lock(LOCK_SH);
    if (lock && fs::exists(slot.stamp()) && read_file(slot.stamp()) == stamp) return {slot, std::move(*lock), true};
  }
  for (std::size_t i = 0;; ++i) {
    const Slot slot = i < slots.size() ? slots[i] : Slot(pool, i);
    if (std::optional<Descriptor> lock = slot.lock(LOCK_EX)) return {slot, std::move(*lock), false};
  }
}

}  // namespace

fs::path Contender::own_folder() const {
  if (worktree.empty()) return {};
  fs::path folder = worktree / ask_git(".", {"rev-parse", "--show-prefix"}).value_or("");
  while (!fs::is_directory(folder)) folder = folder.parent_path();
  return folder;
}

Names Contender::command(const Names& environment) const {
  if (!is_python) return {binary.string()};
  Names command{"env"};
  std::ranges::copy(environment, std::back_inserter(command));
  if (!worktree.empty()) {
    command.push_back("BREAKEVEN_CHECKOUT=" + top_of_checkout().string());
    command.push_back("BREAKEVEN_WORKTREE=" + worktree.string());
  }
  command.push_back(fs::read_symlink(own_program));
  return command;
}

Names Contender::own_targets(const Names& targets, const ProjectPolicy& policy) const {
  if (is_python && commit.empty()) return {binary.string()};
  Names chosen = targets;
  if (targets.empty()) {
    const Names suite = own_policy(*this, policy).suite;
    for (const std::string& entry : suite.empty() ? policy.suite : suite) {
      const bool is_gone = !suite.empty() && !fs::exists(policy.file.parent_path() / entry);
      const fs::path folder = is_gone ? worktree / build_folder_of(policy) : policy.file.parent_path();
      chosen.push_back(entry.ends_with(".toml") || is_python_file(file_part(entry)) ? (folder / entry).string()
                                                                                    : entry);
    }
  }
  for (std::string& target : chosen) {
    const std::string file = file_part(target);
    if (worktree.empty() || !fs::is_regular_file(file)) continue;
    // A Python file is the code to judge, so the user's changed one never stands in for it.
    const auto path = is_python_file(file) ? tracked_path(file) : committed_path(file);
    if (path && fs::exists(worktree / *path)) {
      target = (worktree / *path).string() + target.substr(file.size());
    } else if (is_python_file(file)) {
      throw InputError(fmt::format("{} is not in the revision {}; commit it, or compare two files", file, name));
    }
  }
  return chosen;
}

Names cautions_about(const Contender& base, const Contender& candidate) {
  if (candidate.commit.empty()) return {};
  Names cautions;
  if (base.commit == candidate.commit) cautions.emplace_back("both sides are the same commit");
  if (candidate.commit == find_commit(".", "HEAD") && !ask_git(".", {"diff", "--quiet", "HEAD"})) {
    cautions.emplace_back(
        "your uncommitted changes are not built; name a binary to measure them. A changed suite serves both sides");
  }
  return cautions;
}

Contender find_contender(const std::string& name) {
  if (is_python_file(name) && fs::is_regular_file(name)) return {.name = name, .binary = name, .is_python = true};
  const bool is_program = fs::is_regular_file(name) && access(name.c_str(), X_OK) == 0;
  const std::optional<std::string> commit = find_commit(".", name);
  if (is_program && commit) {
    throw InputError(fmt::format("'{0}' is both a program and a revision; write ./{0} or {0}~0", name));
  }
  if (!is_program && !commit) {
    throw InputError(fmt::format("'{}' is no {}, and {}", name, fs::exists(name) ? "program" : "file",
                                 git_folder_of(fs::current_path()).empty() ? "there is no git repository here"
                                                                           : "no revision of this repository"));
  }
  return {name, is_program ? fs::absolute(name) : fs::path(), commit.value_or("")};
}

bool are_in_python(const Names& targets) {
  return !targets.empty() && std::ranges::all_of(targets, [](const std::string& target) {
    if (target.ends_with(".toml") && fs::is_regular_file(target))
      return std::ranges::all_of(workloads_named_in(target), is_python_file);
    return is_python_file(file_part(target));
  });
}

void build(Contender& contender, const ProjectPolicy& policy) {
  if (contender.commit.empty()) return;
  if (!policy.build && !contender.is_python) {
    throw InputError(fmt::format("to build the revision {}, {} needs a [build] table with a command and a binary",
                                 contender.name, policy_file_name));
  }
  const ProjectPolicy::Build recipe =
      own_policy(contender, policy).build.value_or(policy.build.value_or(ProjectPolicy::Build()));
  const fs::path below_top = build_folder_of(policy);
  const std::string stamp = join({"with submodules", contender.commit, below_top.string(), recipe.command}, "\n");
  auto [slot, lock, is_built] = take_slot(stamp);
  contender.lock = std::move(lock);
  contender.worktree = slot.tree();
  const fs::path folder = slot.tree() / below_top;
  contender.binary = folder / recipe.binary;
  is_built = is_built && fs::exists(contender.binary);
  if (!is_built) {
    fmt::print(stderr, "{} {} in {}\n", recipe.command.empty() ? "Checking out" : "Building", contender.name,
               slot.tree().string());
    fs::remove(slot.stamp());
    check_out(contender.commit, slot.tree());
  }
  if (!is_built && !recipe.command.empty()) {
    // A command that builds nothing must not pass off the last revision's binary. A committed script is this one's.
    if (!ask_git(folder, {"ls-files", "--error-unmatch", "--", recipe.binary.string()})) fs::remove(contender.binary);
    const Ending ending = run_detached_from_checkout(folder, {"sh", "-c", recipe.command});
    if (!ending.clean())
      throw InputError(fmt::format("{} does not build: the command {}", contender.name, ending.text()));
    if (!fs::exists(contender.binary))
      throw InputError(fmt::format("the build of {} left no {}", contender.name, recipe.binary.string()));
  }
  write_atomically(slot.stamp(), stamp);
  flock(contender.lock.get(), LOCK_SH);
}

}  // namespace breakeven
