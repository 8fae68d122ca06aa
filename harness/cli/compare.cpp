#include "harness/adapters/result_files.hpp"
#include "harness/cli/options/gate_options.hpp"
#include "harness/tool/notes.hpp"

namespace breakeven {
namespace {

class CompareCommand final : public Command {
 public:
  Usage usage() override {
    return {
        "compare", "Say which cases have become slower between two runs",
        "breakeven compare runs/main runs/branch --format markdown",
        gate_.after({{"base", &base_, "The earlier run, another tool's JSON file, or a folder of either", "BASE", true},
                     {"new", &new_, "The later one", "NEW", true},
                     {"--machine", &machine_, "Treat all runs as those of one machine with this name", "LABEL"}})};
  }

  int run() override {
    const ProjectPolicy policy = gate_.policy();
    std::vector<StoredRun> base = read_any_runs(base_);
    const std::vector<StoredRun> candidate = read_any_runs(new_);
    match_lone_commands(base, candidate);
    if (std::filesystem::equivalent(base_, new_)) tell({"both sides are the same folder"});
    return gate_.conclude(compare_sides(base, candidate, policy, machine_));
  }

 private:
  GateOptions gate_;
  std::string base_;
  std::string new_;
  std::string machine_;
};

}  // namespace

std::unique_ptr<Command> make_compare_command() { return std::make_unique<CompareCommand>(); }

}  // namespace breakeven
