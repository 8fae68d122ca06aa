#include "harness/os/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <map>

#include "harness/os/files.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/hash.hpp"
#include "harness/runtime/host/cores.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

std::vector<char*> pointers_to(const Names& texts) {
  std::vector<char*> pointers;
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Names environment_with(const Names& entries) {
  const auto name_in = [](std::string_view entry) { return entry.substr(0, entry.find('=')); };
  Names merged = entries;
  std::erase_if(merged, [&](const std::string& own) { return name_in(own) == own; });
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const auto overrides = [&](const std::string& own) { return name_in(own) == name_in(*inherited); };
    if (std::none_of(entries.begin(), entries.end(), overrides)) merged.emplace_back(*inherited);
  }
  return merged;
}

/// A child inherits the affinity mask of the thread that starts it, which OpenMP may have pinned to one core. While
/// this lives, the thread has all the allowed cores again.
class Unpinned {
 public:
  Unpinned() {
    const cpu_set_t allowed = allowed_cores();
    was_pinned_ = sched_getaffinity(0, sizeof own_, &own_) == 0 && !CPU_EQUAL(&own_, &allowed);
    if (was_pinned_) sched_setaffinity(0, sizeof allowed, &allowed);
  }
  Unpinned(const Unpinned&) = delete;
  Unpinned& operator=(const Unpinned&) = delete;
  ~Unpinned() {
    if (was_pinned_) sched_setaffinity(0, sizeof own_, &own_);
  }

 private:
  cpu_set_t own_{};
  bool was_pinned_;
};

bool has_modules(const std::string& python, const Names& modules) {
  Names command{python, "-c",
                "import sys; sys.path = list(filter(None, sys.path)); import importlib.util as u; "
                "sys.exit(not all(map(u.find_spec, sys.argv[1:])))"};
  command.insert(command.end(), modules.begin(), modules.end());
  try {
    return Process({.command = command, .log = "/dev/null"}).wait().clean();
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

std::string Ending::text() const {
  if (signal == SIGKILL) return "was killed (signal 9), as happens when memory runs out";
  if (signal != 0) return fmt::format("crashed with signal {} ({})", signal, strsignal(signal));
  return fmt::format("exited with code {}", exit_code);
}

Process::Process(const Launch& launch) : own_group_(launch.own_group) {
  const Names environment = environment_with(launch.environment);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (launch.channel >= 0) posix_spawn_file_actions_adddup2(&actions, launch.channel, channel_descriptor);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  const auto write_to = [&](int descriptor, const std::filesystem::path& file) {
    posix_spawn_file_actions_addopen(&actions, descriptor, file.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
  };
  if (!launch.log.empty()) write_to(STDERR_FILENO, launch.log);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  if (!launch.output.empty()) write_to(STDOUT_FILENO, launch.output);
  if (!launch.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, launch.folder.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (own_group_) {
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    prctl(PR_SET_CHILD_SUBREAPER, 1);  // its orphans become ours to wait for
  }

  std::vector<char*> arguments = pointers_to(launch.command);
  if (launch.command.front() == own_program) arguments.front() = program_invocation_name;
  const Unpinned unpinned;
  const int error = posix_spawnp(&id_, launch.command.front().c_str(), &actions, &attributes, arguments.data(),
                                 pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) throw_file_error(launch.command.front(), "start");
}

Process::~Process() { kill(); }

Ending Process::wait() {
  if (ending_) return *ending_;
  // Until the child is reaped its number cannot be reused, so its group can be cleared safely.
  await_end(id_);
  if (own_group_) ::kill(-id_, SIGKILL);
  int status = 0;
  rusage usage{};
  wait4(id_, &status, 0, &usage);
  // A killed process takes a while to free its memory, which must not overlap the next measurement.
  while (own_group_ && (waitpid(-id_, nullptr, 0) > 0 || errno == EINTR)) continue;
  ending_ = WIFEXITED(status) ? Ending{.exit_code = WEXITSTATUS(status)} : Ending{.signal = WTERMSIG(status)};
  ending_->peak_bytes = 1024.0 * static_cast<double>(usage.ru_maxrss);
  return *ending_;
}

void Process::kill() {
  if (!ending_) ::kill(id_, SIGKILL);
  wait();
}

void Process::terminate() {
  if (!ending_) ::kill(id_, SIGTERM);
  wait();
}

void Process::pause() {
  if (ending_) return;
  ::kill(id_, SIGSTOP);
  siginfo_t info{};
  while (waitid(P_PID, id_, &info, WSTOPPED | WEXITED | WNOWAIT) != 0 && errno == EINTR) continue;
}

void Process::resume(int core) {
  if (ending_) return;
  std::vector<std::pair<pid_t, cpu_set_t>> confined;
  std::error_code gone;
  for (const auto& task : std::filesystem::directory_iterator(fmt::format("/proc/{}/task", id_), gone)) {
    const pid_t thread = std::stoi(task.path().filename());
    cpu_set_t allowed;
    if (core < 0 || sched_getaffinity(thread, sizeof allowed, &allowed) != 0 || !CPU_ISSET(core, &allowed)) continue;
    cpu_set_t wanted = allowed;
    CPU_CLR(core, &wanted);
    if (thread == id_) CPU_XOR(&wanted, &wanted, &allowed);
    if (sched_setaffinity(thread, sizeof wanted, &wanted) == 0) confined.emplace_back(thread, allowed);
  }
  ::kill(id_, SIGCONT);
  for (const auto& [thread, allowed] : confined) sched_setaffinity(thread, sizeof allowed, &allowed);
}

void await_end(pid_t child) {
  siginfo_t info{};
  while (waitid(P_PID, child, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR) continue;
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  for (const std::string& folder : contains(name, '/') ? Names{""} : split(environment("PATH").value_or(""), ':')) {
    std::filesystem::path path = std::filesystem::path(folder) / name;
    if (access(path.c_str(), X_OK) == 0 && !std::filesystem::is_directory(path)) return path;
  }
  return std::nullopt;
}

void restart_with(const Names& arguments, const std::string& environment_entry) {
  // Started through the link itself, the process would be listed as "exe".
  std::error_code unreadable;
  const std::filesystem::path program = std::filesystem::read_symlink(own_program, unreadable);
  const Unpinned unpinned;
  execve(program.c_str(), pointers_to(arguments).data(), pointers_to(environment_with({environment_entry})).data());
}

const std::string& build_checksum() {
  static const std::string value = checksum(MappedFile(own_program).bytes());
  return value;
}

std::optional<std::string> find_python(const Names& modules, const std::string& preferred) {
  static std::map<std::pair<Names, std::string>, std::optional<std::string>> known;
  const auto [entry, is_new] = known.try_emplace({modules, preferred});
  if (!is_new) return entry->second;
  const auto chosen = environment("BREAKEVEN_PYTHON");
  for (const std::string& python : chosen ? Names{*chosen} : Names{preferred, "python3", "/usr/bin/python3"}) {
    if (!python.empty() && has_modules(python, modules)) return entry->second = python;
  }
  return std::nullopt;
}

std::optional<std::string> printed_by(const Names& command) {
  const ScratchFolder scratch;
  const Process::Launch launch{.command = command, .log = "/dev/null", .output = scratch.path() / "output"};
  return Process(launch).wait().clean() ? std::optional(read_file(launch.output)) : std::nullopt;
}

std::map<std::string, std::string> python_module_versions(const std::string& python, const Names& modules) {
  const char* script =
      "import sys; sys.path = list(filter(None, sys.path)); import importlib, importlib.metadata as metadata; "
      "name = sys.argv[1]; print(getattr(importlib.import_module(name), '__version__', None) or "
      "metadata.version(metadata.packages_distributions().get(name, [name])[0]), end='')";
  static std::map<std::string, std::map<std::string, std::string>> known_by_python;
  std::map<std::string, std::string>& known = known_by_python[python];
  std::map<std::string, std::string> versions;
  for (const std::string& module : modules) {
    if (!known.contains(module)) known[module] = printed_by({python, "-c", script, module}).value_or("unknown");
    versions[module] = known[module];
  }
  return versions;
}

std::string python_path_with(const std::filesystem::path& folder) {
  const auto inherited = environment("PYTHONPATH");
  return "PYTHONPATH=" + folder.string() + (inherited ? ":" + *inherited : "");
}

}  // namespace breakeven
