#include "harness/sweep/sweep.hpp"

#include <fmt/format.h>

#include <set>

#include "harness/measure/machine.hpp"
#include "harness/measure/timing/pooled_result.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/sweep/channel.hpp"
#include "harness/sweep/progress.hpp"
#include "harness/sweep/supervisor.hpp"

namespace breakeven {
namespace {

/// The cases of one group that have no row yet.
struct OpenGroup {
  const Plan* plan;
  ExperimentFiles* files;
  std::vector<std::pair<Case, std::string>> skipped;
  std::vector<Case> runnable;
  std::map<std::string, PooledResult> results;

  bool is_finished(const Case& c) {
    return results[c.id()].spoilt() || results[c.id()].count() == plan->policy.processes;
  }
};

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

bool has_commands(const Plan& plan) {
  const auto is_command = [](const Case& c) { return c.scope == Scope::command; };
  return std::ranges::any_of(plan.groups, [&](const auto& cases) { return std::ranges::any_of(cases, is_command); });
}

void measure(std::vector<OpenGroup>& open, const Admission& admission, RunFolder& folder, SweepOptions options) {
  const RunScratch scratch(folder.path());
  options.context.scratch = scratch.path();
  const auto forecast = [&](const OpenGroup& group, const Case& c) {
    return forecast_seconds(c, group.runnable.size(), group.plan->policy, options.context);
  };
  std::size_t passes = 1;
  std::size_t cases = 0;
  double seconds = 0;
  for (const OpenGroup& group : open) {
    passes = std::max(passes, group.plan->policy.processes);
    cases += group.runnable.size();
    for (const Case& c : group.runnable) seconds += forecast(group, c);
  }

  Progress progress(cases, seconds);
  const auto visit = [&](OpenGroup& group) {
    const auto finish = [&](const Case& c, const Result& result) {
      group.results[c.id()].add(result);
      progress.advance(forecast(group, c) / static_cast<double>(group.plan->policy.processes));
      if (group.is_finished(c)) {
        const Outcome& outcome = group.files->add(c, group.results[c.id()].joined());
        progress.finished(outcome.id + "  " + describe(outcome),
                          outcome.status == Status::wrong || outcome.status == Status::failed);
      }
      throw_if_interrupted();
    };
    for (const auto& [c, obstacle] : std::exchange(group.skipped, {})) group.files->add(c, {Status::skipped, obstacle});
    std::vector<Case> unfinished = group.runnable;
    std::erase_if(unfinished, [&](const Case& c) { return group.is_finished(c); });
    for (const std::vector<Case>& batch : admission.batches(unfinished)) {
      const std::string input = batch.front().input_id();
      progress.working_on("loading " + input);
      run_group(batch, options.context, group.plan->policy, options.timeout,
                {.loaded = [&](const std::string& checksum) { folder.add_checksum(input, checksum); },
                 .turn = [&](const Case& c) { progress.working_on(c.id()); },
                 .finished = finish});
    }
  };
  // A case's processes are spread over the whole run, or they would all meet the machine in one mood.
  for (std::size_t pass = 0; pass < passes; ++pass) std::for_each(open.begin(), open.end(), visit);
}

}  // namespace

std::vector<ExperimentFiles> open_plans(const std::vector<Plan>& plans, const Json& machine, RunFolder& folder,
                                        const SweepOptions& options) {
  folder.begin(machine, options.context.seed, options.command);
  folder.fix("shard", options.shard);
  folder.fix("pairing", options.pairing);
  for (const Plan& plan : plans) folder.add_experiment(plan.record, describe_workload(plan.workload->description()));
  const bool needs_files = std::ranges::any_of(plans, has_commands);
  if (folder.ceilings().is_null() || (needs_files && !folder.ceilings().contains("file_write"))) {
    if (options.pairing.is_null()) fmt::print(stderr, "Measuring this machine's ceilings\n");
    const RunScratch scratch(folder.path());
    Json measured = probe_ceilings(options.context.device, options.scale, needs_files ? scratch.path() : "");
    // The cases that a run already has were judged by its earlier ceilings.
    if (!folder.ceilings().is_null()) measured.update(folder.ceilings());
    folder.ceilings() = measured;
  }
  folder.save();

  std::vector<ExperimentFiles> files;
  files.reserve(plans.size());
  for (const Plan& plan : plans) {
    files.emplace_back(folder.path() / plan.name, plan.workload->description(), folder.ceilings().get<Ceilings>());
  }
  return files;
}

std::vector<std::vector<Outcome>> run_sweep(const std::vector<Plan>& plans, const Json& machine, RunFolder& folder,
                                            const SweepOptions& options) {
  std::vector<ExperimentFiles> files = open_plans(plans, machine, folder, options);
  const Admission admission(machine, options.context);
  std::vector<OpenGroup> open;
  std::size_t finished = 0;
  for (std::size_t i = 0; i < plans.size(); ++i) {
    finished += files[i].outcomes().size();
    add_open_groups(plans[i], files[i], admission, open);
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
  if (outcome.disturbed) text += "  disturbed";
  return outcome.note.empty() ? text : text + "  " + outcome.note;
}

}  // namespace breakeven
