#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "harness/runtime/backend.hpp"
#include "harness/runtime/names.hpp"

/// What a workload declares about itself: its axes, variants, data sets and counters.
namespace breakeven {

/// What the clock covers. docs/measuring.md defines each.
enum class Scope { resident, end_to_end, files, cold, command };
inline constexpr std::array<std::string_view, 5> scope_names{"resident", "end-to-end", "files", "cold", "command"};
constexpr std::string_view name_of(Scope scope) { return scope_names.at(static_cast<std::size_t>(scope)); }
Names names_of(const std::vector<Scope>& scopes);

/// `large` is for inputs of 4 GB and more. What gives no value for it keeps that of `paper`.
enum class Scale { smoke, quick, paper, large };
inline constexpr std::array<std::string_view, 4> scale_names{"smoke", "quick", "paper", "large"};
constexpr std::string_view name_of(Scale scale) { return scale_names.at(static_cast<std::size_t>(scale)); }

/// A number in base units, or a word.
using Value = std::variant<double, std::string>;

struct Axis {
  enum class Kind { bytes, count, real, word, text };
  /// Cases that agree on every axis but the settings share one input.
  enum class Role {
    setting,          ///< belongs to the variants that list it
    input,            ///< shapes every input
    generated_input,  ///< shapes generated data only
    user_input        ///< says how to read a file given with --input
  };
  /// Where a setting can be made: in the engine's scopes, on the tool's command line, or in both.
  enum class Reach { engine, tool, both };

  std::string name;
  std::string help;
  Kind kind;
  /// One default, or one for each scale up to `paper`. Case ids leave a single default out, so never change one.
  Names defaults;
  Role role = Role::setting;
  double minimum = 0;
  double maximum = 0x1p50;
  /// The values of a word axis. On a numeric axis, the words that it takes besides numbers, such as "auto".
  Names words;
  /// An earlier axis, and the word that it must have for this one to matter.
  std::pair<std::string, std::string> only_with;
  /// Results record it, so a path must be relative.
  bool is_path = false;
  Reach reach = Reach::engine;

  bool is_numeric() const { return kind != Kind::word && kind != Kind::text; }
  std::string_view kind_name() const;

  /// Throws an InputError that says what the axis takes.
  Value parse(std::string_view text) const;
  std::string format(const Value& value) const;
  Value default_value(Scale scale) const;
};

/// A setting that takes one of these words, the first by default.
inline Axis word_axis(std::string name, std::string help, const Names& words) {
  return {.name = std::move(name),
          .help = std::move(help),
          .kind = Axis::Kind::word,
          .defaults = {words.front()},
          .words = words};
}

/// A numeric setting that the engine chooses unless it is given.
inline Axis automatic_axis(std::string name, std::string help, Axis::Kind kind, double minimum, double maximum) {
  return {std::move(name), std::move(help), kind, {"auto"}, Axis::Role::setting, minimum, maximum, {"auto"}};
}

/// A setting that the tool has a flag for, so that it applies in the command scope too, or there alone.
inline Axis reaching(Axis::Reach reach, Axis axis) {
  axis.reach = reach;
  return axis;
}

/// For a tool that prints its result.
inline constexpr const char* sink_axis_name = "sink";
inline Axis sink_axis() {
  return reaching(Axis::Reach::tool,
                  word_axis(sink_axis_name, "whether a command prints into a file, or to /dev/null", {"file", "null"}));
}

/// Cuts a user's input down to its start, so that `advise` can try parts of it. It counts in the size axis's unit, and
/// a workload keeps at least that much.
inline constexpr const char* head_axis_name = "head";
inline Axis head_axis(const std::string& what, Axis::Kind kind) {
  return {head_axis_name, "with --input: read only " + what, kind, {"all"}, Axis::Role::user_input, 1, 0x1p40, {"all"}};
}

/// With the value "given", a tool in the command scope reads a user's input as it is, and not a plain file of its
/// contents. It applies to every tuned variant on one machine, which need not list it.
inline constexpr const char* reads_axis_name = "reads";
inline Axis reads_axis() {
  return word_axis(reads_axis_name, "with --input: whether a command reads the data as plain text, or as it is given",
                   {"plain", "given"});
}

struct Case;

struct Variant {
  /// A `partial` variant leaves part of the work out, to explain another. It never counts as the best.
  enum class Kind { paper, tuned, peer, partial };

  Backend backend;
  std::string name;
  Kind kind;
  std::string help;
  std::vector<Scope> scopes;
  /// Its settings. `threads` on omp and `host_memory` on cuda need no listing.
  Names axes;
  /// For a variant that runs in processes of its own: their command, to which the harness adds a request file, or
  /// in the command scope the arguments of Input::command_line.
  std::function<Names(const Case&)> command;
  /// Why it cannot run on this machine, or nothing. The harness itself sees to a missing GPU.
  std::function<std::string()> obstacle;
  /// For a variant in another program: the version of each library that it uses.
  std::function<std::map<std::string, std::string>()> versions;

  std::string_view kind_name() const;
};

/// Makes a variant run a Python script of the source tree, such as "impls/recode/bench/peers/cupy_peer.py". With a
/// `command_script`, it also offers the command scope, and runs that script there.
Variant python_peer(Variant variant, const std::string& script, const Names& modules,
                    const std::string& command_script = "");

struct Dataset {
  std::string name;
  std::string help;
  /// Why it cannot be read here, or nothing.
  std::string obstacle;
  bool generated = false;
};

struct Description {
  std::string name;
  std::string title;
  /// The study that it re-runs, and that study's hardware.
  std::string study;
  std::string study_hardware;
  /// What `items` counts, in the plural.
  std::string items;
  std::vector<Axis> axes;
  std::vector<Variant> variants;
  /// The first is the default.
  std::vector<Dataset> datasets;
  Names counters;
  /// The names of the phases that figures and claims may refer to.
  Names phases;
  bool takes_user_input = false;
  /// Its tool works piece by piece, so that its memory does not grow with the input.
  bool tool_streams = false;
  /// Its tool trains until it stops gaining, which takes longer on some inputs than on others.
  bool tool_trains = false;
  /// The size beyond which that training takes no longer, if there is one.
  std::optional<double> training_levels_off_at;
  /// What `advise` measures with, as KEY=VALUE, where the axes' defaults are not typical of real use.
  Names advice_settings;
  /// What a reader must know of the times that they give, as a sentence.
  std::string advice_remark;
  /// Where a time does not rise in a straight line with the size: turns the size into the amount that it rises with.
  std::function<double(Backend, Scope, double size)> advice_growth;
  /// For a workload that is no part of the program: the file that declares it, and the checksum of its code.
  std::filesystem::path source;
  std::string source_checksum;

  /// The first numeric axis that shapes the input: the one along which a break-even is sought. Null if there is none.
  const Axis* size_axis() const;
  const Axis* find_axis(std::string_view axis) const;
  const Dataset* find_dataset(std::string_view dataset) const;
};

/// `threads` and `host_memory`, which every workload has.
std::vector<Axis> common_axes();

}  // namespace breakeven
