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
};

/// A subcommand. The options in its usage point at its own members, which are filled in before run().
class Command {
 public:
  virtual ~Command() = default;
  virtual Usage usage() = 0;
  /// Returns the exit code. An InputError becomes a message and exit_code::bad_input.
  virtual int run() = 0;
};

/// An option's value as a whole number within bounds. Throws an InputError that names the option.
std::size_t parse_count(const std::string& option, const std::string& text, double minimum, double maximum);
double parse_real(const std::string& option, const std::string& text, double minimum, double maximum);

/// All usable threads if the option was not given.
Option threads_option(std::string& text);
int parse_threads(const std::string& text);

Option device_option(std::string& text);
int parse_device(const std::string& text);

/// For `--backend cuda`: selects the GPU, or throws an InputError that says why it cannot be used.
void use_gpu(int device);

/// A tool's --backend. Its default is omp, and cuda for an input on which a fresh process has made up for its context.
class BackendOption {
 public:
  /// `gpu_from` is that size in bytes, by the reference run's cold cases, or zero if the GPU never got there.
  explicit BackendOption(double gpu_from = 0, bool offers_mpi = false) : gpu_from_(gpu_from), offers_mpi_(offers_mpi) {}

  /// `condition` tells the help what else the GPU waits for.
  Option option(const std::string& condition = "");
  bool is_given() const { return !name_.empty(); }
  /// What was given, or omp.
  Backend given() const;

  /// Selects the GPU if it returns cuda. The default is never a GPU that cannot be used, and below the threshold the
  /// driver is left alone. `input_bytes` is called only if it matters.
  Backend choose(int device, const std::function<double()>& input_bytes = {}) const;

 private:
  double gpu_from_;
  bool offers_mpi_;
  std::string name_;
};

/// To standard output. Throws an InputError if that fails, as on a full disk.
void print(std::string_view text);

/// Prints the first few to standard error.
void tell(const Names& notes);
/// For a command whose workers read one input again and again.
void mute_notes_of_children();

}  // namespace breakeven
