#include "harness/gate/git.hpp"

#include "harness/os/files.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven {
namespace {

Process::Launch launch_in(const std::filesystem::path& folder, const Names& command) {
  return {.command = command,
          .environment = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"},
          .folder = folder};
}

}  // namespace

std::optional<std::string> ask_git(const std::filesystem::path& folder, const Names& arguments) {
  const ScratchFolder scratch;
  Process::Launch launch = launch_in(folder, {"git", "--no-optional-locks", "--literal-pathspecs"});
  launch.command.insert(launch.command.end(), arguments.begin(), arguments.end());
  launch.log = "/dev/null";
  launch.output = scratch.path() / "answer";
  try {
    if (!Process(launch).wait().clean()) return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
  std::string answer = read_file(launch.output);
  if (answer.ends_with('\n')) answer.pop_back();
  return answer;
}

std::optional<std::string> find_commit(const std::filesystem::path& folder, const std::string& revision) {
  if (revision.empty()) return std::nullopt;
  return ask_git(folder, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
}

bool run_git(const std::filesystem::path& folder, Names arguments) {
  arguments.insert(arguments.begin(), {"git", "-c", "core.hooksPath=/dev/null", "-c", "submodule.recurse=false"});
  return run_detached_from_checkout(folder, arguments).clean();
}

Ending run_detached_from_checkout(const std::filesystem::path& folder, const Names& command) {
  return Process(launch_in(folder, command)).wait();
}

}  // namespace breakeven
