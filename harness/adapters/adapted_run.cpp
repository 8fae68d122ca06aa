#include "harness/adapters/adapted_run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <set>

#include "harness/adapters/adapter_rounds.hpp"
#include "harness/adapters/words.hpp"
#include "harness/gate/git.hpp"
#include "harness/gate/paired_run.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/hash.hpp"
#include "harness/store/privacy.hpp"
#include "harness/store/run_folder.hpp"

namespace breakeven {
namespace {

std::unique_ptr<Adapter> make_adapter(const std::string& name, const AdapterOptions& options) {
  if (name == "gbench") return make_gbench_adapter(options);
  return name == "command" ? make_command_adapter(options) : make_json_adapter(options);
}

/// Of the program and its arguments. A program may be one that can be run and not read.
std::string checksum_of_command(const Names& command) {
  const std::filesystem::path program = find_program(command.front()).value_or("");
  const std::string own = access(program.c_str(), R_OK) == 0 ? checksum(MappedFile(program).bytes()) : "";
  return checksum(own + join(Names(command.begin() + 1, command.end()), "\n"));
}

/// The programs that only one side's command names. They need not come first, as after `env` or `taskset`.
std::vector<std::filesystem::path> own_programs(const AdapterOptions& options) {
  BothSides<std::set<std::filesystem::path>> named;
  for (const std::size_t side : {0, 1}) {
    for (const std::string& word : options.commands[side]) {
      const auto program = find_program(contains(word, '/') ? (options.folders[side] / word).string() : word);
      if (program) named[side].insert(std::filesystem::canonical(*program));
    }
  }
  std::vector<std::filesystem::path> own;
  std::ranges::set_symmetric_difference(named[0], named[1], std::back_inserter(own));
  return own;
}

}  // namespace

AdaptedSide find_adapted_side(const std::string& name, const ProjectPolicy& policy) {
  // A branch may be called `test`, like a program on the PATH. A path with spaces needs no quotes of its own.
  const bool is_revision = policy.build && find_commit(".", name);
  const Names words = is_revision || find_program(name) ? Names{name} : split_words(name);
  if (!is_revision && find_program(words.front())) return {{name}, words};
  if (words.size() > 1) throw InputError(fmt::format("'{}': there is no program '{}'", name, words.front()));
  return {find_contender(name), {}};
}

void run_adapted(const BothSides<AdaptedSide>& sides, const ProjectPolicy& policy, AdaptedRunOptions options,
                 const std::filesystem::path& out) {
  for (const std::size_t side : {0, 1}) {
    Names& command = options.driving.commands[side] = sides[side].command;
    if (command.empty()) command = {sides[side].contender.binary.string()};
    // In the user's folder, a revision's program would load the working tree's scripts and libraries.
    options.driving.folders[side] = sides[side].contender.own_folder();
    std::ranges::copy(options.arguments, std::back_inserter(command));
  }
  const std::string date = date_text();
  const std::string pairing = new_pairing_id();
  make_folder(out);
  const std::unique_ptr<Adapter> adapter = make_adapter(options.adapter, options.driving);
  AdapterRounds rounds(*adapter, policy.after(sides[0].contender.commit), own_programs(options.driving));
  const auto store = [&] {
    for (const std::size_t side : {0, 1}) {
      const char* side_name = side == 0 ? "base" : "new";
      const Json record = {{"format_version", result_format_version},
                           {"adapter", options.adapter},
                           {"name", without_folders(sides[side].contender.name)},
                           {"date", date},
                           {"commit", sides[side].contender.commit},
                           {"dirty", false},
                           {"seed", nullptr},
                           {"build", {{"checksum", checksum_of_command(options.driving.commands[side])}}},
                           {"machine", options.machine},
                           {"commands", Json::array({without_folders(options.command)})},
                           {"pairing", {{"id", pairing}, {"cases", rounds.compared()}, {"side", side_name}}},
                           {"experiments", Json::array()},
                           {"cases", rounds.cases(side)}};
      make_folder(out / side_name);
      write_atomically(out / side_name / "run.json", json_text(record, 1) + "\n");
    }
  };
  try {
    rounds.run(options.budget);
  } catch (const Interrupted&) {
    store();
    throw;
  }
  store();
}

}  // namespace breakeven
