#include <fmt/format.h>

#include "harness/adapters/result_files.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/options/case_options.hpp"
#include "harness/os/files.hpp"
#include "harness/runtime/error.hpp"
#include "harness/stats/median.hpp"
#include "harness/store/stored_run.hpp"
#include "harness/tool/notes.hpp"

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
    {"filter", "Of other programs' benchmarks, draw only those whose names match", "REGEX"},
});

/// Each benchmark's median and its interval. As in `compare`, the samples of several processes count as one each.
Json side_of(const std::string& path, const std::vector<StoredRun>& runs) {
  Names order;
  std::map<std::string, Processes> processes;
  Names notes;
  for (const StoredRun& run : runs) {
    if (run.given_name().empty())
      throw InputError(path + ": a run of breakeven cannot share a figure with other programs'");
    for (const StoredCase& c : run.cases) {
      if (c.is_timed() && !processes.contains(c.id)) order.push_back(c.id);
      if (c.is_timed()) std::ranges::copy(c.processes, std::back_inserter(processes[c.id]));
      if (!c.is_timed()) notes.push_back(fmt::format("{}: {} has no time: {}", run.folder.string(), c.id, c.note));
    }
  }
  tell(notes);
  Json cases = Json::array();
  for (const std::string& id : order) {
    std::vector<double> medians;
    std::ranges::transform(processes[id], std::back_inserter(medians), median_of);
    const MedianEstimate seconds = estimate_median(medians.size() == 1 ? processes[id].front() : medians);
    cases.push_back({{"name", id}, {"seconds", {seconds.median, seconds.low, seconds.high}}});
  }
  return {{"path", path}, {"cases", cases}};
}

Json sides_of(const Names& paths) {
  std::vector<std::vector<StoredRun>> sides;
  std::ranges::transform(paths, std::back_inserter(sides), read_any_runs);
  Json json = Json::array();
  for (std::size_t i = 0; i < sides.size(); ++i) {
    match_lone_commands(sides[i], sides.back());
    json.push_back(side_of(paths[i], sides[i]));
  }
  return json;
}

class PlotCommand final : public Command {
 public:
  explicit PlotCommand(const Workloads& workloads) : workloads_(workloads) {}

  Usage usage() override {
    std::vector<Option> options{
        {"source", &sources_,
         "Folders of results, and last an experiment's name or its edited file. Or other tools' JSON files or folders "
         "of them",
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
    const bool is_neutral = is_of_another_program(sources_.front());
    const Names runs(sources_.begin(), sources_.end() - (is_neutral ? 0 : 1));
    if (!is_neutral) require_run(sources_.front());
    if (runs.empty()) throw InputError("name a folder of results, and then one of its experiments");
    if (!labels_.empty() && labels_.size() != runs.size()) throw InputError("give --label once for each run");
    std::erase_if(values_, [](const auto& entry) { return entry.second.empty(); });
    if (!is_neutral && values_.contains("filter")) throw InputError("--filter is for other programs' benchmarks");

    Json order = {{"flags", values_}, {"labels", labels_}};
    if (is_neutral) {
      order["sides"] = sides_of(runs);
    } else {
      std::ranges::for_each(runs, require_run);
      order["experiment"] = experiment();
    }
    const ScratchFolder scratch;
    write_file(scratch.path() / "order.json", bytes_of(json_text(order)));
    Names arguments{scratch.path() / "order.json", out_};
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
