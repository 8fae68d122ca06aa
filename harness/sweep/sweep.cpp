#include "harness/sweep/sweep.hpp"

#include <fmt/core.h>

#include <set>

#include "harness/measure/machine.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/sweep/channel.hpp"
#include "harness/sweep/progress.hpp"
#include "harness/sweep/supervisor.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

/// The cases of one group that have no row yet.
struct OpenGroup {
  const Plan* plan;
  ExperimentFiles* files;
  std::vector<std::pair<Case, std::string>> skipped;
  std::vector<Case> runnable;
};

/// Holds the files of outside processes. It is in the run's folder, so that what a kill -9 leaves is found again.
class RunScratch {
 public:
  explicit RunScratch(const fs::path& run) : path_(run / ".scratch") { remove(); }
  RunScratch(const RunScratch&) = delete;
  RunScratch& operator=(const RunScratch&) = delete;
  ~RunScratch() { remove(); }

  const fs::path& path() const { return path_; }

 private:
  void remove() const {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  fs::path path_;
};

void record_plans(const std::vector<Plan>& plans, const Json& machine, RunFolder& folder, const SweepOptions& options) {
  folder.begin(machine, options.context.seed, options.command);
  for (const Plan& plan : plans) folder.add_experiment(plan.record, describe_workload(plan.workload->description()));
  if (folder.ceilings().is_null()) {
    fmt::print(stderr, "Measuring this machine's ceilings\n");
    folder.ceilings() = probe_ceilings(options.context.device, options.scale);
  }
  folder.save();
}

void add_open_groups(const Plan& plan, ExperimentFiles& files, const Admission& admission,
                     std::vector<OpenGroup>& open) {
  std::set<std::string> finished;
  for (const Outcome& outcome : files.outcomes()) finished.insert(outcome.id);
  for (const auto& cases : plan.groups) {
    OpenGroup& group = open.emplace_back(OpenGroup{&plan, &files});
    for (const Case& c : cases) {
      if (finished.contains(c.id())) continue;
      const std::string obstacle = admission.obstacle(c);
      obstacle.empty() ? group.runnable.push_back(c) : group.skipped.push_back({c, obstacle});
    }
  }
}

void measure(const std::vector<OpenGroup>& open, const Admission& admission, RunFolder& folder, SweepOptions options) {
  const RunScratch scratch(folder.path());
  options.context.scratch = scratch.path();
  const auto forecast = [&](const OpenGroup& group, const Case& c) {
    return forecast_seconds(c, group.runnable.size(), group.plan->policy, options.context);
  };
  std::size_t cases = 0;
  double seconds = 0;
  for (const OpenGroup& group : open) {
    cases += group.runnable.size();
    for (const Case& c : group.runnable) seconds += forecast(group, c);
  }

  Progress progress(cases, seconds);
  for (const OpenGroup& group : open) {
    const auto finish = [&](const Case& c, const Result& result) {
      const Outcome& outcome = group.files->add(c, result);
      progress.finished(outcome.id + "  " + describe(outcome), forecast(group, c),
                        result.status == Status::wrong || result.status == Status::failed);
      throw_if_interrupted();
    };
    for (const auto& [c, obstacle] : group.skipped) group.files->add(c, {Status::skipped, obstacle});
    for (const std::vector<Case>& batch : admission.batches(group.runnable)) {
      const std::string input = batch.front().input_id();
      progress.working_on("loading " + input);
      run_group(batch, options.context, group.plan->policy, options.timeout,
                {.loaded = [&](const std::string& checksum) { folder.add_checksum(input, checksum); },
                 .turn = [&](const Case& c) { progress.working_on(c.id()); },
                 .finished = finish});
    }
  }
}

}  // namespace

std::vector<std::vector<Outcome>> run_sweep(const std::vector<Plan>& plans, const Json& machine, RunFolder& folder,
                                            const SweepOptions& options) {
  record_plans(plans, machine, folder, options);
  const Admission admission(machine, options.context);
  std::vector<ExperimentFiles> files;
  files.reserve(plans.size());  // the open groups point into it
  std::vector<OpenGroup> open;
  std::size_t finished = 0;
  for (const Plan& plan : plans) {
    files.emplace_back(folder.path() / plan.name, plan.workload->description(), folder.ceilings().get<Ceilings>());
    finished += files.back().outcomes().size();
    add_open_groups(plan, files.back(), admission, open);
  }
  if (finished > 0) fmt::print(stderr, "Resuming: {} cases are finished already\n", finished);
  measure(open, admission, folder, options);

  std::vector<std::vector<Outcome>> outcomes;
  outcomes.reserve(files.size());
  for (const ExperimentFiles& each : files) outcomes.push_back(each.outcomes());
  return outcomes;
}

std::string describe(const Outcome& outcome) {
  std::string text(name_of(outcome.status));
  if (outcome.median) {
    text +=
        fmt::format("  {:>8}  {:>8.3f} GB/s", format_seconds(*outcome.median), outcome.bytes / *outcome.median / 1e9);
  }
  if (outcome.ceiling_share) text += fmt::format("  {:>3.0f}% of ceiling", 100 * *outcome.ceiling_share);
  return outcome.note.empty() ? text : text + "  " + outcome.note;
}

}  // namespace breakeven
