#include "harness/cli/sweep_command.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "harness/measure/machine.hpp"
#include "harness/os/overwriting.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/sweep/channel.hpp"
#include "harness/sweep/schedule.hpp"
#include "harness/sweep/supervisor.hpp"
#include "harness/sweep/timelines.hpp"
#include "harness/tool/flags.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

void print_dry_run(const std::vector<Plan>& plans, const Json& machine, const Context& context) {
  const Admission admission(machine, context);
  for (const Plan& plan : plans) {
    fmt::print("{}\n", plan.name);
    for (const auto& group : plan.groups) {
      for (const Case& c : group) {
        const std::string obstacle = admission.obstacle(c);
        fmt::print("  {}{}\n", c.id(), obstacle.empty() ? "" : "  skipped: " + obstacle);
      }
    }
  }
  std::size_t cases = 0;
  std::size_t skipped = 0;
  double seconds = 0;
  for (ScheduledGroup& group : schedule(plans)) {
    cases += group.size();
    skipped += std::erase_if(group, [&](const ScheduledCase& each) { return !admission.obstacle(each.c).empty(); });
    for (const ScheduledCase& each : group) seconds += forecast_seconds(each.c, group.size(), each.policy, context);
  }
  fmt::print("{} cases, {} of them skipped here; estimated time: {}\n", cases, skipped,
             format_seconds(std::max(1.0, std::ceil(seconds))));
}

/// Returns whether every case is ok or skipped.
bool print_outcomes(const std::vector<Plan>& plans, const std::vector<std::vector<Outcome>>& outcomes) {
  std::map<Status, std::size_t> counts;
  std::set<std::string> counted;
  std::size_t disturbed = 0;
  for (std::size_t i = 0; i < plans.size(); ++i) {
    std::size_t width = 0;
    std::map<std::string, const Outcome*> by_id;
    for (const Outcome& outcome : outcomes[i]) {
      if (outcome.status != Status::skipped) width = std::max(width, outcome.id.size());
      by_id[outcome.id] = &outcome;
      if (!counted.insert(outcome.id).second) continue;
      ++counts[outcome.status];
      disturbed += outcome.disturbed ? 1 : 0;
    }
    fmt::print("{}\n", plans[i].name);
    std::map<std::string, std::size_t> skips;
    for (const auto& group : plans[i].groups) {
      for (const Case& c : group) {
        const Outcome& outcome = *by_id.at(c.id());
        if (outcome.status == Status::skipped) {
          ++skips[outcome.note];
        } else {
          fmt::print("  {:<{}}  {}\n", c.id(), width, describe(outcome));
        }
      }
    }
    for (const auto& [reason, count] : skips) fmt::print("  {} skipped: {}\n", count, reason);
  }
  fmt::print("{} ok, {} wrong, {} failed, {} skipped\n", counts[Status::ok], counts[Status::wrong],
             counts[Status::failed], counts[Status::skipped]);
  if (disturbed > 0) {
    fmt::print(
        "{} disturbed by other work on this machine: no verdict will rest on those times. Resuming measures them "
        "again\n",
        disturbed);
  }
  return counts[Status::wrong] + counts[Status::failed] == 0;
}

}  // namespace

Option timeout_option(std::string& text) {
  return {"--timeout", &text, "Fail a case that takes longer than this in one process", "SECONDS"};
}

double parse_timeout(const std::string& text) { return parse_real("--timeout", text, 0.01, 1e7); }

Option shard_option(std::string& text) {
  return {"--shard", &text, "Measure only part I of N, counted from 0; 'merge' joins the parts", "I/N"};
}

std::optional<Shard> parse_shard(const std::string& text) {
  if (text.empty()) return std::nullopt;
  const Names parts = split(text, '/');
  if (parts.size() != 2) throw InputError(fmt::format("--shard must be I/N, such as 0/4, not '{}'", text));
  const std::size_t count = parse_count("the N of --shard", parts[1], 1, 1e5);
  return Shard{parse_count("the I of --shard", parts[0], 0, static_cast<double>(count - 1)), count};
}

Option machine_option(std::string& text) {
  return {"--machine", &text, "This machine's name in comparisons (default: its CPU, cores and GPU)", "LABEL"};
}

Option no_report_option(bool& flag) { return {"--no-report", &flag, "Write the result files and draw nothing"}; }

Option apart_option(bool& flag) {
  return {"--apart", &flag, "End one side's process before the other's starts, where both do not fit"};
}

int finish_with_report(const fs::path& run, bool wanted, bool passed) {
  try {
    if (wanted) draw_report(run, run);
  } catch (const InputError& error) {
    throw_if_interrupted();
    fmt::print(stderr, "breakeven: {}\n", error.what());
    if (passed) return exit_code::bad_input;
  }
  return passed ? exit_code::done : exit_code::case_failed;
}

std::vector<Option> SweepCommand::options_after(std::vector<Option> own) {
  for (const Option& option : cases_.common()) own.push_back(option);
  own.insert(
      own.end(),
      {{"--out", &out_, "The folder for results; given again, it resumes (default: a new one in runs/)", "DIR"},
       {"--repetitions", &repetitions_, "Time each case exactly this often (default: until steady)", "N"},
       {"--processes", &processes_,
        "Measure each case in this many fresh processes (default: 1, and more under a claim)", "N"},
       timeout_option(timeout_),
       shard_option(shard_),
       machine_option(machine_),
       {"--timeline", &timeline_, "Also record a timeline of each case, from a repetition that is not timed"},
       {"--energy", &energy_, "Also record the GPU's joules for each cuda case, which takes 3 s more for each"},
       {"--dry-run", &dry_run_, "List the cases and estimate the time"},
       {"--redraw", &redraws_, "Measure nothing: give the run in --out these experiments' texts, figures and rules"},
       no_report_option(no_report_)});
  return own;
}

std::vector<Plan> SweepCommand::make_plans() const {
  std::vector<Experiment> chosen = experiments();
  for (Experiment& experiment : chosen) {
    Policy& policy = experiment.policy;
    policy.energy = energy_;
    if (!repetitions_.empty())
      policy.min_repetitions = policy.max_repetitions = parse_count("--repetitions", repetitions_, 1, 1e6);
    if (!processes_.empty()) policy.processes = parse_count("--processes", processes_, 1, 1e3);
    if (!processes_.empty()) experiment.repeats_claims = false;
  }
  std::vector<Plan> plans = cases_.plans(chosen);
  if (const std::optional<Shard> shard = parse_shard(shard_)) {
    std::set<std::string> inputs;
    std::size_t groups = 0;
    for (const ScheduledGroup& group : schedule(plans)) {
      if (shard->holds(groups++)) inputs.insert(group.front().c.input_id());
    }
    for (Plan& plan : plans) plan.keep_only([&](const Case& c) { return inputs.contains(c.input_id()); });
  }
  return plans;
}

SweepOptions SweepCommand::sweep_options() const {
  const std::optional<Shard> shard = parse_shard(shard_);
  return {cases_.context(), cases_.scale(), parse_timeout(timeout_), invocation_.recorded_command(),
          shard ? Json(*shard) : Json()};
}

int SweepCommand::run() {
  cases_.default_to(default_scale());
  const Context context = cases_.context();
  parse_timeout(timeout_);
  const std::vector<Plan> plans = make_plans();
  if (redraws_) return redraw(plans);
  Json machine = probe_machine(context.device);
  if (!machine_.empty()) machine["label"] = machine_;
  const int code = cases_.requirement_met(machine) ? exit_code::done : exit_code::case_failed;
  if (dry_run_) {
    print_dry_run(plans, machine, context);
    return code;
  }

  if (!context.user_input.empty())
    refuse_joining(fs::path(out_.empty() ? "runs" : out_) / "run.json", {context.user_input});
  const fs::path out = out_.empty() ? RunFolder::fresh_path("runs") : fs::path(out_);
  catch_interrupts();
  try {
    return std::max(code, measure(plans, machine, out));
  } catch (const Interrupted& interrupt) {
    fmt::print(stderr, "\nbreakeven: interrupted. {}\n", resume_hint(out));
    return exit_code::signal_base + interrupt.signal;
  }
}

int SweepCommand::measure(const std::vector<Plan>& plans, const Json& machine, const fs::path& out) const {
  RunFolder folder(out);
  const auto outcomes = run_sweep(plans, machine, folder, sweep_options());
  const bool recorded = record_timelines(plans, outcomes, timeline_, folder, sweep_options());
  const bool passed = print_outcomes(plans, outcomes) && recorded;
  std::fflush(stdout);  // or a note on stderr could land inside a line of the table
  const auto lacks_gpu = [&](const Outcome& outcome) {
    return outcome.status == Status::skipped && outcome.note == gpu_obstacle(machine);
  };
  const auto is_built_in = [](const Plan& plan) { return plan.workload->description().source.empty(); };
  if (std::ranges::any_of(plans, is_built_in) &&
      std::ranges::any_of(outcomes, [&](const auto& own) { return std::ranges::any_of(own, lacks_gpu); }))
    fmt::print(stderr, "Without a GPU, 'advise WORKLOAD' estimates whether one would pay\n");
  fmt::print("Results: {}\n", out.string());
  if (timeline_ && fs::exists(timelines_of(out))) fmt::print("Timelines: {}\n", timelines_of(out).string());

  // A shard's figures would be full of holes. A report that is there already would be stale if it were not drawn again.
  const bool wanted =
      (shard_.empty() && std::ranges::any_of(plans, has_figure, &Plan::record)) || fs::exists(out / "report.html");
  return finish_with_report(out, wanted && !no_report_, passed);
}

int SweepCommand::redraw(const std::vector<Plan>& plans) const {
  if (dry_run_) throw InputError("give --redraw or --dry-run, not both");
  if (out_.empty() || !fs::exists(fs::path(out_) / "run.json")) throw InputError("--redraw needs a run in --out");
  RunFolder folder(out_);
  Names others;
  for (const Plan& plan : plans) {
    if (!folder.reword_experiment(plan.record)) others.push_back(plan.name);
  }
  if (others.size() == plans.size()) {
    throw InputError(
        fmt::format("{}: it has no experiment {} with these cases. A file must have the name that its experiment has "
                    "there, and the scale and the settings must be those of the run",
                    out_, others.front()));
  }
  folder.save();
  if (!others.empty())
    fmt::print(stderr, "Left alone, since the run lacks them or measured them otherwise: {}\n",
               fmt::join(others, ", "));
  return finish_with_report(out_, !no_report_, true);
}

std::string SweepCommand::resume_hint(const fs::path& out) const {
  return fmt::format("Finished cases and processes are saved; to resume, run the same command{}",
                     out_.empty() ? " with --out " + out.string() : " again");
}

}  // namespace breakeven
