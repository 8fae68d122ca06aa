#include <fmt/format.h>

#include "harness/advise/answer.hpp"
#include "harness/advise/testbed.hpp"
#include "harness/cli/options/case_options.hpp"
#include "harness/cli/options/job_options.hpp"
#include "harness/measure/machine.hpp"
#include "harness/measure/resources.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/system.hpp"
#include "harness/sweep/supervisor.hpp"
#include "harness/tool/flags.hpp"

namespace breakeven {
namespace {

class AdviseCommand final : public Command {
 public:
  explicit AdviseCommand(const Invocation& invocation) : workloads_(invocation.workloads) {}

  Usage usage() override {
    std::vector<Option> options{{"workload", &workload_, "A workload's name, or its .py file", "WORKLOAD", true}};
    for (const auto& more : {cases_.selecting(), job_.options(), cases_.common()})
      options.insert(options.end(), more.begin(), more.end());
    std::erase_if(options, [](const Option& option) { return option.name == "--scale"; });
    options.insert(
        options.end(),
        {{"--budget", &budget_, "Answer within this time; more of it reaches larger sizes", "SECONDS"},
         {"--reference", &reference_, "Without a GPU, take its times from this run (default: the shipped one)", "DIR"},
         {"--json", &json_, "Print JSON, with every measured point"}});
    return {"advise", "Say whether to use the CPU or the GPU for your job, and from what size the GPU pays",
            "breakeven advise tfidf --input articles/ --size 500GB --price cpu=0.70,gpu=4.00", options};
  }

  int run() override try {
    const double deadline = now_seconds() + parse_real("--budget", budget_, 3, 1e5);
    const Workload& workload = find_workload(workloads_, workload_);
    if (workload.description().size_axis() == nullptr)
      throw InputError(workload_ + " has no numeric axis that shapes its input");
    const JobRequest job = job_.request(*workload.description().size_axis(), !cases_.context().user_input.empty());
    catch_interrupts();
    Advice advice{.workload = &workload.description(), .machine = probe_machine(cases_.context().device)};
    if (!cases_.requirement_met(advice.machine)) return exit_code::case_failed;
    const Names failures = measure(workload, job, deadline, advice);
    for (const std::string& failure : failures) fmt::print(stderr, "breakeven: {}\n", failure);
    if (!failures.empty()) return exit_code::case_failed;
    fmt::print("{}", json_ ? json_text(advice_json(advice), 2) + "\n" : advice_text(advice));
    if (job_.is_given() && !std::holds_alternative<Recommendation>(advice.recommendation)) return exit_code::undecided;
    const auto is_answered = [&](Setup setup) { return !trials_of(advice.trials, setup).empty(); };
    return std::ranges::any_of(setups, is_answered) ? exit_code::done : exit_code::undecided;
  } catch (const Interrupted& interrupt) {
    return exit_code::signal_base + interrupt.signal;
  }

 private:
  std::optional<ReferenceGpu> reference_for(const Workload& workload, const Json& machine) const try {
    if (gpu_obstacle(machine).empty()) return std::nullopt;
    return ReferenceGpu(reference_.empty() ? resource("results") : std::filesystem::path(reference_), workloads_,
                        workload);
  } catch (const InputError& error) {
    const bool is_own = reference_.empty() && !workload.description().source.empty();
    throw InputError(fmt::format(
        "{}, and there is nothing to estimate from: {}", gpu_obstacle(machine),
        is_own ? "'run' the file on a machine with a GPU, and name that folder in --reference" : error.what()));
  }

  /// The scope that gets most of the time, if the user has asked about a job.
  std::optional<Scope> judged_scope(const JobRequest& job, const WorkloadTestbed& testbed) const {
    if (!job_.is_given()) return std::nullopt;
    const Scopes offered = testbed.scopes();
    const Scopes unswept = testbed.unswept_scopes();
    // A warm process can give the opposite answer, so it never stands in for a command that merely lacks its times.
    const bool has_command = contains(offered, Scope::command) || contains(unswept, Scope::command);
    const Scope scope = job.scope.value_or(has_command ? Scope::command : Scope::end_to_end);
    if ((job.read_speed || job.write_speed) && scope < Scope::files)
      throw InputError(
          fmt::format("--read-speed and --write-speed need a scope with files, and {} has none", name_of(scope)));
    if (contains(offered, scope)) return scope;
    if (!job.scope && !has_command) return std::nullopt;

    const char* reason = contains(unswept, scope)
                             ? "there is no GPU here, and the reference run has not swept its sizes"
                             : "it has no time here for both the CPU and the GPU";
    throw InputError(fmt::format("the scope {} cannot be judged: {}; --scope can name: {}", name_of(scope), reason,
                                 offered.empty() ? "none" : join(names_of(offered))));
  }

  /// Returns the cases that were wrong or failed.
  Names measure(const Workload& workload, JobRequest job, double deadline, Advice& advice) const {
    Context context = cases_.context();
    context.scratch = std::filesystem::temp_directory_path();
    const std::optional<ReferenceGpu> reference = reference_for(workload, advice.machine);
    deadline -= 2;  // a worker is given up within a second, and takes a moment to end
    WorkloadTestbed testbed(workload, cases_.settings(), context, advice.machine, reference ? &*reference : nullptr,
                            deadline);
    job.scope = judged_scope(job, testbed);
    const Json ceilings = reference ? reference->ceilings() : probe_ceilings(context.device, Scale::smoke);

    // Four mebibytes, or a thousand documents.
    const double file_start = workload.description().size_axis()->kind == Axis::Kind::bytes ? 1024 : 4;
    // A command that trains takes more epochs on more documents, so a large step would overrun its forecast.
    const bool trains = job.scope == Scope::command && workload.description().tool_trains;
    std::optional<Focus> focus;
    if (job.scope) focus = {*job.scope, trains ? 4.0 : 8.0};
    advice.trials = search_sizes(testbed, testbed.scopes(), testbed.smallest_size(), deadline, file_start, focus);
    const auto was_measured = [&](Setup setup) {
      return !trials_of(advice.trials, setup).empty() || !disturbed_sizes(advice.trials, setup).empty();
    };
    if (testbed.failures().empty() && std::ranges::none_of(setups, was_measured)) {
      throw InputError(
          !testbed.obstacle().empty() ? testbed.obstacle()
          : testbed.scopes().empty()
              ? std::string("none of the selected scopes has a time for both the CPU and the GPU") +
                    (reference ? ": there is no GPU here, and the reference run has not swept their sizes" : "")
              : "no size was measured in time; raise --budget");
    }

    const auto was_reached = [&](Scope scope) { return was_measured({scope}) || was_measured({scope, true}); };
    const bool lacks_input = !context.user_input.empty() && !testbed.whole_size();
    if (testbed.failures().empty() && (lacks_input || !std::ranges::all_of(testbed.scopes(), was_reached)))
      fmt::print(stderr, "breakeven: note: {} was not reached; a larger --budget goes further\n",
                 lacks_input ? "the end of the input" : "a scope");

    if (reference) advice.reference_machine = reference->machine();
    advice.unswept_scopes = names_of(testbed.unswept_scopes());
    advice.input = context.user_input.empty() ? testbed.dataset() : context.user_input.string();
    advice.whole_size = testbed.whole_size();
    const double gpu_bytes = (reference ? reference->machine() : advice.machine).at("gpu").at("free_bytes");
    advice.criteria = judge_criteria(advice.trials, {gpu_bytes, ceilings.get<Ceilings>()});
    const Capacities memory{advice.machine.at("memory_bytes"), gpu_bytes, static_cast<double>(dirty_page_limit())};
    advice.recommendation = recommend(job, advice.trials, testbed, memory);
    return testbed.failures();
  }

  const Workloads& workloads_;
  CaseOptions cases_;
  JobOptions job_;
  std::string workload_;
  std::string budget_ = "60";
  std::string reference_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_advise_command(const Invocation& invocation) {
  return std::make_unique<AdviseCommand>(invocation);
}

}  // namespace breakeven
