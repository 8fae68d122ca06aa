#include "harness/cli/sweep_command.hpp"
#include "harness/measure/resources.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven {
namespace {

/// Returns false if the experiment has no part in the headlines.
bool cut_to_headline(Experiment& experiment) {
  if (experiment.name == experiment.workload->description().name + "-headline") return true;
  const auto headline = std::find_if(experiment.claims.begin(), experiment.claims.end(),
                                     [](const Json& claim) { return claim.value("headline", false); });
  if (headline == experiment.claims.end()) return false;
  experiment.claims = Json::array({*headline});
  experiment.targets = Json::array();
  experiment.is_only_for_claims = true;
  return true;
}

class ReproduceCommand final : public SweepCommand {
 public:
  using SweepCommand::SweepCommand;

  Usage usage() override {
    return {"reproduce", "Run the studies' experiments, and draw their figures and the report",
            "breakeven reproduce recode --scale paper --out runs/paper",
            options_after({{"study", &studies_, "Workloads or experiments (default: all)", "NAME"},
                           {"--headline", &headline_,
                            "Run only what the README's tables need, at paper scale unless --scale is given"}})};
  }

 private:
  Scale default_scale() const override { return headline_ ? Scale::paper : Scale::quick; }

  std::vector<Experiment> experiments() const override {
    std::vector<Experiment> chosen;
    if (studies_.empty()) chosen = worth_running(shipped_experiments(workloads(), cases_.scale()));
    for (const std::string& study : studies_) {
      const std::vector<Experiment> found = study.ends_with(".toml")
                                                ? read_experiments(study, workloads(), cases_.scale())
                                                : worth_running(find_shipped(workloads(), study, cases_.scale()));
      chosen.insert(chosen.end(), found.begin(), found.end());
    }
    if (chosen.empty())
      throw InputError(missing_resource(resource("experiments/" + workloads().front()->description().name)));
    if (!headline_) return chosen;
    std::erase_if(chosen, [](Experiment& experiment) { return !cut_to_headline(experiment); });
    if (chosen.empty()) throw InputError("--headline: none of these experiments gives a headline");
    return chosen;
  }

  /// The paper's scale leaves out what is optional, and the large one what it would only run again, unless nothing
  /// else was named.
  std::vector<Experiment> worth_running(std::vector<Experiment> experiments) const {
    if (cases_.scale() == Scale::paper && !std::ranges::all_of(experiments, &Experiment::is_optional))
      std::erase_if(experiments, [](const Experiment& each) { return each.is_optional; });
    if (cases_.scale() == Scale::large && std::ranges::any_of(experiments, &Experiment::has_large_scale))
      std::erase_if(experiments, [](const Experiment& each) { return !each.has_large_scale; });
    return experiments;
  }

  Names studies_;
  bool headline_ = false;
};

}  // namespace

std::unique_ptr<Command> make_reproduce_command(const Invocation& invocation) {
  return std::make_unique<ReproduceCommand>(invocation);
}

}  // namespace breakeven
