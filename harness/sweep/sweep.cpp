#include "harness/sweep/sweep.hpp"

#include <fmt/format.h>

#include <set>

#include "harness/gate/git.hpp"
#include "harness/measure/machine.hpp"
#include "harness/measure/ranks.hpp"
#include "harness/measure/timing/pooled_result.hpp"
#include "harness/profile/nsight.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/store/pending_processes.hpp"
#include "harness/sweep/channel.hpp"
#include "harness/sweep/progress.hpp"
#include "harness/sweep/schedule.hpp"
#include "harness/sweep/supervisor.hpp"

namespace breakeven {
namespace {

bool shares_gpu(const Result& result) {
  const auto ranks = result.work.counters.find(ranks_a_gpu_counter);
  return ranks != result.work.counters.end() && ranks->second > 1;
}

/// A case that has no row yet.
struct OpenCase {
  const ScheduledCase* scheduled;
  /// Why it is skipped, if it is.
  std::string obstacle;
  PooledResult results;
  bool is_finished = false;
};
using OpenGroup = std::vector<OpenCase>;

/// Returns true if one of the case's experiments has a row that will do. The others then get a copy of it. A row will
/// not do if a claim has come to rest on it, and needs more than it has.
bool reuse_row(const ScheduledCase& scheduled, std::vector<ExperimentFiles>& files) {
  const std::string id = scheduled.c.id();
  const auto will_do = [&](std::size_t plan) {
    const Outcome* row = files[plan].find(id);
    if (row == nullptr || !row->median) return row != nullptr;
    return row->processes >= scheduled.processes(row->shares_gpu) &&
           (row->has_dram_share || !scheduled.needs_dram_share);
  };
  const auto source = std::ranges::find_if(scheduled.plans, will_do);
  for (const std::size_t plan : scheduled.plans) {
    if (will_do(plan)) continue;
    files[plan].forget(id);
    if (source != scheduled.plans.end()) files[plan].copy_case(id, files[*source]);
  }
  return source != scheduled.plans.end();
}

bool has_commands(const Plan& plan) {
  const auto is_command = [](const Case& c) { return c.scope == Scope::command; };
  return std::ranges::any_of(plan.groups, [&](const auto& cases) { return std::ranges::any_of(cases, is_command); });
}

class Sweep {
 public:
  Sweep(std::vector<ExperimentFiles>& files, const Admission& admission, RunFolder& folder, SweepOptions options)
      : files_(files),
        admission_(admission),
        folder_(folder),
        scratch_(folder.path()),
        pending_(folder.path()),
        options_(std::move(options)) {
    options_.context.scratch = scratch_.path();
  }

  void measure(std::vector<OpenGroup>& groups) {
    std::size_t passes = 1;
    std::size_t cases = 0;
    double seconds = 0;
    for (OpenGroup& group : groups) {
      for (OpenCase& open : group) {
        if (!open.obstacle.empty()) continue;
        resume(open);
        passes = std::max(passes, open.scheduled->policy.processes);
        seconds += forecast(open, group) * static_cast<double>(open.scheduled->policy.processes - open.results.count());
        ++cases;
      }
    }
    Progress progress(cases, seconds);
    // A case's processes are spread over the whole run, or they would all meet the machine in one mood.
    for (options_.context.process = 0; options_.context.process < passes; ++options_.context.process) {
      for (OpenGroup& group : groups) visit(group, progress);
    }
  }

 private:
  /// For one of its processes.
  double forecast(const OpenCase& open, const OpenGroup& group) const {
    const Policy& policy = open.scheduled->policy;
    return forecast_seconds(open.scheduled->c, group.size(), policy, options_.context) /
           static_cast<double>(policy.processes);
  }

  /// Takes up the processes that an interrupted run has left, as far as they were undisturbed.
  void resume(OpenCase& open) const {
    for (Result& result : pending_.read(open.scheduled->c.id(), open.scheduled->policy)) {
      if (result.disturbed || result.samples.empty() || open.results.count() + 1 >= open.scheduled->policy.processes)
        return;
      open.results.add(std::move(result));
    }
  }

  /// Gives this pass's process to each case of the group that lacks it.
  void visit(OpenGroup& group, Progress& progress) {
    std::vector<Case> unfinished;
    std::map<std::string, OpenCase*> by_id;
    for (OpenCase& open : group) {
      if (!open.is_finished && !open.obstacle.empty()) write(open, {Status::skipped, open.obstacle});
      if (open.is_finished || open.results.count() > options_.context.process) continue;
      by_id[unfinished.emplace_back(open.scheduled->c).id()] = &open;
    }
    const auto take_result = [&](const Case& c, const Result& result) {
      OpenCase& open = *by_id.at(c.id());
      progress.advance(forecast(open, group));
      add_process(open, result, progress);
      throw_if_interrupted();
    };
    for (const std::vector<Case>& batch : admission_.batches(unfinished)) {
      const std::string input = batch.front().input_id();
      progress.working_on("loading " + input);
      run_group(batch, options_.context, [&](const Case& c) { return by_id.at(c.id())->scheduled->policy; },
                options_.timeout,
                {.loaded = [&](const std::string& checksum) { folder_.add_checksum(input, checksum); },
                 .turn = [&](const Case& c) { progress.working_on(c.id()); },
                 .finished = take_result});
    }
  }

  void add_process(OpenCase& open, Result result, Progress& progress) {
    const ScheduledCase& scheduled = *open.scheduled;
    if (scheduled.needs_dram_share && !result.samples.empty()) {
      progress.working_on("Nsight Compute on " + scheduled.c.id());
      try {
        result.work.counters[dram_share_counter] = measure_dram_share(scheduled.c, options_.context, options_.scale);
      } catch (const InputError& error) {
        throw_if_interrupted();
        result.add_note(fmt::format("no {}: {}", dram_share_counter, error.what()));
      }
    }
    const std::size_t wanted = scheduled.processes(shares_gpu(result));
    open.results.add(std::move(result));
    if (!open.results.spoilt() && open.results.count() < wanted)
      return pending_.write(scheduled.c.id(), scheduled.policy, open.results.each());
    const Outcome& outcome = write(open, open.results.joined());
    progress.finished(outcome.id + "  " + describe(outcome),
                      outcome.status == Status::wrong || outcome.status == Status::failed);
  }

  const Outcome& write(OpenCase& open, const Result& result) {
    for (const std::size_t plan : open.scheduled->plans) files_[plan].add(open.scheduled->c, result);
    pending_.drop(open.scheduled->c.id());
    open.is_finished = true;
    return files_[open.scheduled->plans.front()].outcomes().back();
  }

  std::vector<ExperimentFiles>& files_;
  const Admission& admission_;
  RunFolder& folder_;
  RunScratch scratch_;
  PendingProcesses pending_;
  SweepOptions options_;
};

/// A peer that is linked into the program has its version among the build's libraries.
void record_peers(const std::vector<Plan>& plans, const Admission& admission, RunFolder& folder) {
  std::set<const Variant*> peers;
  for (const Plan& plan : plans) {
    for (const std::vector<Case>& cases : plan.groups) {
      for (const Case& c : cases) {
        if ((c.variant->kind == Variant::Kind::peer || c.variant->versions) && admission.obstacle(c).empty())
          peers.insert(c.variant);
      }
    }
  }
  const Json linked = describe_build().at("libraries");
  for (const Variant* peer : peers) {
    if (!peer->versions && linked.contains(peer->name)) folder.add_peer(peer->name, linked.at(peer->name));
    if (!peer->versions) continue;
    for (const auto& [library, version] : peer->versions()) folder.add_peer(library, version);
  }
}

/// What a workload in Python measures is the code of its own repository, and not the program's.
void record_source_commit(const std::vector<Plan>& plans, RunFolder& folder) {
  const auto has_source = [](const Plan& plan) { return !plan.workload->description().source.empty(); };
  if (plans.empty() || !std::ranges::all_of(plans, has_source)) return;
  const std::filesystem::path& file = plans.front().workload->description().source;
  const bool is_tracked = ask_git(file.parent_path(), {"ls-files", "--error-unmatch", "--", file.string()}).has_value();
  const std::optional<std::string> commit = is_tracked ? find_commit(file.parent_path(), "HEAD") : std::nullopt;
  folder.set_commit(commit.value_or(""), commit && !ask_git(file.parent_path(), {"diff", "--quiet", "HEAD"}));
}

Json probe_ceilings_for(const std::vector<Plan>& plans, const RunFolder& folder, const SweepOptions& options) {
  const RunScratch scratch(folder.path());
  const bool needs_files = std::ranges::any_of(plans, has_commands);
  return probe_ceilings(options.context.device, options.scale, needs_files ? scratch.path() : "");
}

/// A shared host's memory and bus drift by a third within minutes. A case above its ceiling may only have met a better
/// moment than the ceilings did, so a long run gives them some more tries before it leaves a warning.
void try_ceilings_again(const std::vector<Plan>& plans, std::vector<ExperimentFiles>& files, RunFolder& folder,
                        const SweepOptions& options) {
  constexpr int most_tries = 3;
  const auto has_warning = [](const ExperimentFiles& each) {
    return std::ranges::any_of(each.outcomes(), &Outcome::is_above_ceiling);
  };
  // The rows of the folder's other experiments would keep their shares of the old ceilings.
  if (options.scale < Scale::paper || folder.experiment_count() != plans.size()) return;
  for (int tries = 0; tries < most_tries && std::ranges::any_of(files, has_warning); ++tries) {
    fmt::print(stderr, "A case lies above its ceiling, so the ceilings are measured again\n");
    Json measured = probe_ceilings_for(plans, folder, options);
    measured.erase("buffer_bytes");
    Ceilings raised = folder.ceilings();
    keep_best(raised, measured);
    for (ExperimentFiles& each : files) each.raise_ceilings(raised);
    for (const auto& [name, value] : measured.items()) folder.ceilings()[name] = raised.at(name);
    folder.save();
  }
}

}  // namespace

std::vector<ExperimentFiles> open_plans(const std::vector<Plan>& plans, const Json& machine, RunFolder& folder,
                                        const SweepOptions& options) {
  folder.begin(machine, options.context.seed, options.command);
  folder.fix("shard", options.shard);
  folder.fix("pairing", options.pairing);
  for (const Plan& plan : plans) folder.add_experiment(plan.record, describe_workload(plan.workload->description()));
  record_peers(plans, Admission(machine, options.context), folder);
  record_source_commit(plans, folder);
  const bool needs_files = std::ranges::any_of(plans, has_commands);
  if (folder.ceilings().is_null() || (needs_files && !folder.ceilings().contains("file_write"))) {
    if (options.pairing.is_null()) fmt::print(stderr, "Measuring this machine's ceilings\n");
    Json measured = probe_ceilings_for(plans, folder, options);
    // The cases that a run already has were judged by its earlier ceilings.
    if (!folder.ceilings().is_null()) measured.update(folder.ceilings());
    folder.ceilings() = measured;
  }
  folder.save();

  std::vector<ExperimentFiles> files;
  files.reserve(plans.size());
  for (const Plan& plan : plans) {
    files.emplace_back(folder.path() / plan.name, plan.workload->description(), folder.ceilings().get<Ceilings>(),
                       machine.at("last_level_cache_bytes"));
  }
  return files;
}

std::vector<std::vector<Outcome>> run_sweep(const std::vector<Plan>& plans, const Json& machine, RunFolder& folder,
                                            const SweepOptions& options) {
  std::vector<ExperimentFiles> files = open_plans(plans, machine, folder, options);
  const Admission admission(machine, options.context);
  const std::vector<ScheduledGroup> groups = schedule(plans);
  std::vector<OpenGroup> open;
  std::size_t finished = 0;
  for (const ScheduledGroup& group : groups) {
    open.emplace_back();
    for (const ScheduledCase& scheduled : group) {
      if (!reuse_row(scheduled, files)) open.back().push_back({&scheduled, admission.obstacle(scheduled.c)});
    }
    finished += group.size() - open.back().size();
  }
  if (finished > 0) fmt::print(stderr, "Resuming: {} cases are finished already\n", finished);
  Sweep(files, admission, folder, options).measure(open);
  try_ceilings_again(plans, files, folder, options);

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
