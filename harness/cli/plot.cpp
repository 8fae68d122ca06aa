#include <fmt/format.h>

#include "harness/cli/case_options.hpp"
#include "harness/cli/commands.hpp"
#include "harness/runtime/error.hpp"
#include "harness/store/stored_run.hpp"

namespace breakeven {
namespace {

/// A key of `[figure]` that a flag replaces. Python checks the values, since a run may be of another program.
struct FigureFlag {
  const char* key;
  const char* help;
  const char* value_name;
};

constexpr auto figure_flags = std::to_array<FigureFlag>({
    {"x", "An axis, backend, variant, dataset, input_bytes or phase", "KEY"},
    {"y", "throughput, items_per_s, seconds, ceiling_share or a counter; in a heatmap also a key", "MEASURE"},
    {"kind", "line, bar or heatmap", "KIND"},
    {"facet", "Draw a panel for each value of this key, or for each series or run", "KEY"},
    {"color", "The measure of a heatmap whose y is a key", "MEASURE"},
    {"over", "Draw speed-ups over the series with this label", "LABEL"},
    {"title", "A title above the figure", "TEXT"},
    {"x_label", "The label of the x axis", "TEXT"},
    {"y_label", "The label of the y axis", "TEXT"},
    {"x_scale", "linear or log", "SCALE"},
    {"y_scale", "linear or log", "SCALE"},
    {"size", "Width and height in inches, such as 6x4", "WxH"},
});

class PlotCommand final : public Command {
 public:
  explicit PlotCommand(const Workloads& workloads) : workloads_(workloads) {}

  Usage usage() override {
    std::vector<Option> options{
        {"source", &sources_, "Folders of results, and last an experiment's name or its edited file",
         "DIR... EXPERIMENT", true},
        {"--out", &out_, "The figure: .svg, .png or .pdf; or its points, as .csv", "FILE", true},
        {"--label", &labels_, "What the legend calls each run, in their order (default: its folder); repeatable",
         "TEXT"}};
    for (const FigureFlag& flag : figure_flags)
      options.push_back({"--" + join(split(flag.key, '_'), "-"), &values_[flag.key], flag.help, flag.value_name});
    return {"plot", "Draw one figure from stored results; several runs share its axes",
            "breakeven plot results/reference recode-figure --out recode.pdf --y seconds --size 6x4", options};
  }

  int run() override {
    const Names runs(sources_.begin(), sources_.end() - 1);
    if (runs.empty()) throw InputError("name a folder of results, and then one of its experiments");
    for (const std::string& run : runs) require_run(run);
    if (!labels_.empty() && labels_.size() != runs.size()) throw InputError("give --label once for each run");
    std::erase_if(values_, [](const auto& entry) { return entry.second.empty(); });

    const Json order = {{"experiment", experiment()}, {"flags", values_}, {"labels", labels_}};
    Names arguments{json_text(order), out_};
    arguments.insert(arguments.end(), runs.begin(), runs.end());
    return run_plots("breakeven_plots.plot", arguments, "the figure", "the same command") ? exit_code::done
                                                                                          : exit_code::bad_input;
  }

 private:
  /// What replaces the stored entry's keys. A file's figure and claims are the same at every scale.
  Json experiment() const {
    const std::string& named = sources_.back();
    if (!names_a_file(named)) return {{"name", join(split(named, '/'), "-")}};
    const std::vector<Experiment> found = read_experiments(named, workloads_, Scale::paper);
    if (found.size() > 1) throw InputError(named + ": it is a suite; name one of its experiments");
    return {{"name", found.front().name}, {"figure", found.front().figure}, {"claims", found.front().claims}};
  }

  const Workloads& workloads_;
  Names sources_;
  Names labels_;
  std::string out_;
  std::map<std::string, std::string> values_;
};

}  // namespace

std::unique_ptr<Command> make_plot_command(const Invocation& invocation) {
  return std::make_unique<PlotCommand>(invocation.workloads);
}

}  // namespace breakeven
