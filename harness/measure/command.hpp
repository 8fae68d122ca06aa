#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "harness/runtime/backend.hpp"
#include "harness/runtime/names.hpp"

namespace breakeven {

namespace exit_code {
inline constexpr int done = 0;
inline constexpr int regression = 1;
inline constexpr int bad_input = 2;
inline constexpr int case_failed = 3;
inline constexpr int undecided = 4;
inline constexpr int signal_base = 128;
}  // namespace exit_code

/// A flag (`--dry-run`), an option with a value (`--out`), or a positional argument (a name without dashes).
struct Option {
  std::string name;
  std::variant<bool*, std::string*, Names*> target;
  std::string help;
  /// What its value is called in the help.
  std::string value_name;
  bool required = false;
};

class Command;

struct Usage {
  std::string name;
  /// Empty for a command that the harness runs for itself, which the help leaves out.
  std::string summary;
  std::string example;
  std::vector<Option> options;
  /// Takes arguments that no option claims; without it they are refused.
  Names* unclaimed = nullptr;
  /// The one that is named runs in this command's place.
  std::vector<Command*> subcommands;
  /// Takes what follows `--`, as it is.
  Names* passed_on = nullptr;
  /// It works through a user's files, on threads that often have to wait for them.
  bool is_tool = false;
};

/// A subcommand. The options in its usage point at its own members, which are filled in before run().
class Command {
 public:
  virtual ~Command() = default;
  virtual Usage usage() = 0;
  /// Returns the exit code. An InputError becomes a message and exit_code::bad_input.
  virtual int run() = 0;
};

}  // namespace breakeven
