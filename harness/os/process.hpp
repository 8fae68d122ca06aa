#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "harness/runtime/names.hpp"

namespace breakeven {

/// How a process ended.
struct Ending {
  int exit_code = 0;
  int signal = 0;
  /// The most resident memory of the process, or of any one that it waited for.
  double peak_bytes = 0;

  bool clean() const { return exit_code == 0 && signal == 0; }
  std::string text() const;
};

/// A child process, killed if it is still running on destruction. Its standard output goes to standard error.
class Process {
 public:
  static constexpr int channel_descriptor = 3;

  struct Launch {
    Names command;                 ///< no shell reads it
    Names environment;             ///< NAME=VALUE entries on top of this process's; a bare NAME is unset
    int channel = -1;              ///< becomes the child's channel_descriptor
    std::filesystem::path log;     ///< takes both outputs, if given
    bool own_group = false;        ///< out of Ctrl-C's reach, and killed with all its descendants
    std::filesystem::path output;  ///< takes standard output alone, if given
    std::filesystem::path folder;  ///< where it starts, if not here
  };

  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }

  Ending wait();
  void kill();
  /// Asks it to end, and waits.
  void terminate();

  /// Returns once none of its threads runs.
  void pause();
  /// Wakes its main thread on that core, and its other threads elsewhere. The scheduler is then free to move them.
  void resume(int core);

 private:
  pid_t id_ = 0;
  bool own_group_;
  std::optional<Ending> ending_;
};

/// Returns once a child has ended, and leaves it to be waited for. Any thread may call it.
void await_end(pid_t child);

/// A path that starts this very program, even after a rebuild has replaced its file.
inline constexpr const char* own_program = "/proc/self/exe";

/// Replaces this process with a fresh one of this program, with these arguments and a further NAME=VALUE in its
/// environment. It returns only if that fails.
void restart_with(const Names& arguments, const std::string& environment_entry);

/// The checksum of this program's file.
const std::string& build_checksum();

/// Looks on the PATH, unless the name has a slash.
std::optional<std::filesystem::path> find_program(const std::string& name);

/// A Python interpreter that has all the modules: $BREAKEVEN_PYTHON, else python3 on the PATH, else the system's.
/// Unless that variable is set, `preferred` is tried first.
std::optional<std::string> find_python(const Names& modules, const std::string& preferred = "");

/// What a command prints to its standard output, or nothing if it fails.
std::optional<std::string> printed_by(const Names& command);
/// The versions of these modules in that interpreter. One that does not say is "unknown".
std::map<std::string, std::string> python_module_versions(const std::string& python, const Names& modules);

/// The environment entry that puts a folder first on Python's path.
std::string python_path_with(const std::filesystem::path& folder);

}  // namespace breakeven
