#include "harness/cli/sweep_command.hpp"
#include "harness/python/python_workload.hpp"

namespace breakeven {
namespace {

class RunCommand final : public SweepCommand {
 public:
  using SweepCommand::SweepCommand;

  Usage usage() override {
    std::vector<Option> own = cases_.selecting();
    own.push_back(
        {"target", &targets_, "An experiment file or name, a workload or its .py file, or a case id", "TARGET", true});
    own.push_back({"--name", &name_, "What to call the experiment in the results", "NAME"});
    return {"run", "Measure an experiment file, a workload's variants, or one case",
            "breakeven run recode --set backend=omp,cuda --set map=1KiB,8MiB --out runs/maps", options_after(own)};
  }

 private:
  std::vector<Experiment> experiments() const override {
    std::vector<Experiment> chosen;
    for (const std::string& target : targets_) {
      for (Experiment& experiment : cases_.experiments_named(workloads(), {target})) {
        if (is_python_file(target) && experiment.selection.empty()) sweep_over_sizes(experiment);
        if (!name_.empty()) experiment.name = percent_encode(name_);
        chosen.push_back(std::move(experiment));
      }
    }
    return chosen;
  }

  Names targets_;
  std::string name_;
};

}  // namespace

std::unique_ptr<Command> make_run_command(const Invocation& invocation) {
  return std::make_unique<RunCommand>(invocation);
}

}  // namespace breakeven
