#include <fmt/format.h>
#include <unistd.h>

#include "harness/cli/sweep_command.hpp"
#include "harness/measure/machine.hpp"
#include "harness/measure/resources.hpp"
#include "harness/os/lock_file.hpp"
#include "harness/profile/nsight.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/gpu.hpp"
#include "harness/runtime/system.hpp"
#include "harness/store/table.hpp"
#include "harness/sweep/supervisor.hpp"
#include "harness/tool/flags.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

enum class Tool { timeline, nsys, ncu, none };
constexpr std::array<std::string_view, 4> tool_names{"timeline", "nsys", "ncu", "none"};

// Names a file for the outcome of the case that runs under a tool, whose exit code need not be the case's.
constexpr const char* outcome_variable = "BREAKEVEN_OUTCOME";

/// Goes again if it was made for a profile that came to nothing.
class ProfileFolder {
 public:
  explicit ProfileFolder(const fs::path& given)
      : is_new_(given.empty() || access(given.c_str(), F_OK) != 0),
        path_(given.empty() ? RunFolder::fresh_path("runs") : given) {
    make_folder(path_);
  }
  ProfileFolder(const ProfileFolder&) = delete;
  ProfileFolder& operator=(const ProfileFolder&) = delete;
  ~ProfileFolder() {
    claim_.reset();
    std::error_code holds_files;
    if (is_new_) fs::remove(path_, holds_files);
  }

  /// A profile never replaces an earlier one, or one that is being recorded at the same time.
  fs::path claim_stem(const std::string& name) {
    for (int copy = 1;; ++copy) {
      const std::string numbered = copy == 1 ? name : fmt::format("{}-{}", name, copy);
      if (!claim_.emplace(path_ / fmt::format(".{}.lock", numbered)).is_held()) continue;
      std::string stem = path_ / numbered;
      const auto exists = [&](const char* extension) { return fs::exists(fs::symlink_status(stem + extension)); };
      if (std::ranges::none_of(std::array{".json", ".log", ".nsys-rep", ".ncu-rep"}, exists)) return stem;
    }
  }

 private:
  bool is_new_;
  fs::path path_;
  std::optional<LockFile> claim_;
};

class ProfileCommand final : public Command {
 public:
  explicit ProfileCommand(const Workloads& workloads) : workloads_(workloads) {}

  Usage usage() override {
    std::vector<Option> options{
        {"target", &target_, "A case id; or a workload, its .py file or an experiment that --set narrows to one",
         "TARGET", true},
        {"--tool", &tool_, "timeline, nsys or ncu; none marks the capture for a tool of your own", "TOOL"},
        {"--out", &out_, "The folder for the profile (default: a new one in runs/)", "DIR"},
        {"--phase", &phase_, "With ncu: only the kernels of this phase", "NAME"},
        {"--kernel", &kernel_, "With ncu: only the kernels whose names match", "REGEX"},
        {"--in-process", &in_process_, "Run the case in this process, for a debugger"},
        {"--no-verify", &no_verify_, "Do not check the output; the profile is marked as unverified"},
        timeout_option(timeout_)};
    for (const auto& more : {cases_.selecting(), cases_.common()})
      options.insert(options.end(), more.begin(), more.end());
    return {
        .name = "profile",
        .summary = "Record one repetition of one case, and say where its time goes. Arguments after -- go to Nsight",
        .example = "breakeven profile xml:cuda:tuned:resident:mediawiki --tool ncu --phase parse",
        .options = options,
        .passed_on = &tool_arguments_};
  }

  int run() override {
    const auto tool = parse_enum<Tool>("tool", tool_, tool_names);
    const std::vector<Plan> plans = cases_.plans(cases_.experiments_named(workloads_, {target_}));
    const Case c = only_case(plans);
    policy_ = plans.front().policy;
    parse_timeout(timeout_);
    require_suited(tool, c);

    const Context context = cases_.context();
    const Json machine = is_in_process() ? describe_machine(context.device) : probe_machine(context.device);
    if (!cases_.requirement_met(machine)) return exit_code::case_failed;
    if (const std::string obstacle = Admission(machine, context).obstacle(c); !obstacle.empty())
      throw InputError(fmt::format("{} cannot run here: {}", c.id(), obstacle));
    const std::unique_ptr<Nsight> nsight = tool == Tool::nsys ? make_nsys() : tool == Tool::ncu ? make_ncu() : nullptr;

    fmt::print(stderr, "Profiling {}\n", c.id());
    if (tool == Tool::none) return conclude(c, record(c, ""), {});
    if (!is_in_process()) catch_interrupts();
    try {
      ProfileFolder folder(out_);
      const fs::path stem = folder.claim_stem(profile_name(c) + (no_verify_ ? "-unverified" : ""));
      return nsight ? run_nsight(*nsight, c, stem) : run_timeline(c, stem);
    } catch (const Interrupted& interrupt) {
      fmt::print(stderr, "\nbreakeven: interrupted\n");
      return exit_code::signal_base + interrupt.signal;
    }
  }

 private:
  bool is_in_process() const { return in_process_ || tool_ == "none"; }

  static Case only_case(const std::vector<Plan>& plans) {
    Names ids;
    for (const Plan& plan : plans) {
      for (const auto& group : plan.groups) std::ranges::transform(group, std::back_inserter(ids), &Case::as_target);
    }
    if (ids.size() == 1) return plans.front().groups.front().front();
    throw InputError(
        fmt::format("{} cases match; name one, or narrow them with --set:\n  {}", ids.size(), join(ids, "\n  ")));
  }

  void require_suited(Tool tool, const Case& c) const {
    const bool is_nsight = tool == Tool::nsys || tool == Tool::ncu;
    if (tool != Tool::ncu && !(phase_.empty() && kernel_.empty()))
      throw InputError("--phase and --kernel are for --tool ncu");
    if (!is_nsight && !tool_arguments_.empty()) throw InputError("arguments after -- are for --tool nsys or ncu");
    if (tool == Tool::none && !out_.empty()) throw InputError("--tool none writes nothing, so it takes no --out");
    if (!phase_.empty()) index_of("phase", phase_, c.workload->description().phases);
    if (!c.workload->description().source.empty()) capture_module();
    if (!is_nsight) return;
    if (!gpu::built()) throw InputError("this build has no CUDA, and so no ranges for Nsight; use --tool timeline");
    if (c.variant->command && c.backend() != Backend::mpi && c.workload->description().source.empty())
      throw InputError(c.id() + " is another program, which marks no capture for Nsight");
    if (tool == Tool::ncu && c.backend() != Backend::cuda && c.backend() != Backend::mpi)
      throw InputError(c.id() + " launches no kernel; use --tool timeline or nsys");
  }

  ProfileOutcome record(const Case& c, const fs::path& file) const {
    Context context = cases_.context();
    const ScratchFolder scratch;
    context.scratch = scratch.path();
    const ProfileOrder order{file, !no_verify_};
    if (!is_in_process()) return GroupWorker({c}, {policy_}, context, parse_timeout(timeout_)).profile(0, order);
    if (c.backend() == Backend::cuda) use_gpu(context.device);
    return record_profile(c, *c.workload->load(c, context), context, policy_, order);
  }

  int run_timeline(const Case& c, const fs::path& stem) const {
    const std::string file = stem.string() + ".json";
    return conclude(c, record(c, file), {fmt::format("Timeline: {} (open it at ui.perfetto.dev)", file)});
  }

  int run_nsight(const Nsight& nsight, const Case& c, const fs::path& stem) const {
    const fs::path report = stem.string() + nsight.extension();
    const Names command =
        nsight.command({own_command(c), c.workload->description().name, report, tool_arguments_, phase_, kernel_});
    // Nsight Compute replays each kernel alone, so overlap and gaps have to come from a repetition of their own.
    if (tool_ == "ncu") {
      if (const int code = run_timeline(c, stem); code != exit_code::done) return code;
      fmt::print("\n");
    }
    fmt::print("{}\n\n", shell_text(command));
    std::fflush(stdout);

    const ScratchFolder scratch;
    const fs::path outcome_file = scratch.path() / "outcome";
    const fs::path log = stem.string() + ".log";
    if (tool_ == "ncu") {
      fmt::print(stderr,
                 "ncu takes a second or two a launch; --phase, --kernel or `-- --set basic` shorten that. Its progress "
                 "is in {}\n",
                 log.string());
    }
    const Ending ending = Process({.command = command,
                                   .environment = {fmt::format("{}={}", outcome_variable, outcome_file.string())},
                                   .log = log})
                              .wait();
    const bool has_outcome = fs::exists(outcome_file);
    ProfileOutcome outcome =
        has_outcome ? Json::parse(read_file(outcome_file)).get<ProfileOutcome>() : ProfileOutcome();
    if (!has_outcome || outcome.status != Status::ok) fs::remove(report);
    throw_if_interrupted();
    if (outcome.status != Status::ok) return conclude(c, outcome, {});
    if (!fs::exists(report)) {
      throw InputError(fmt::format("{}{} left no profile. The end of {}:\n{}", tool_,
                                   ending.clean() ? "" : " " + ending.text() + " and", log.string(),
                                   explain_failure(read_file(log))));
    }
    outcome.diagnosis = nsight.diagnosis(report);
    return conclude(c, outcome, {fmt::format("Report: {} (open it with {}-ui)", report.string(), tool_)});
  }

  Names own_command(const Case& c) const {
    Names command = marked_run(c, cases_.context(), cases_.scale());
    if (no_verify_) command.emplace_back("--no-verify");
    return command;
  }

  int conclude(const Case& c, const ProfileOutcome& outcome, const Names& files) const {
    if (const auto file = environment(outcome_variable)) write_atomically(*file, json_text(outcome));
    if (outcome.status != Status::ok) {
      fmt::print(stderr, "breakeven: {} {}: {}\n", c.id(), outcome.status == Status::wrong ? "is wrong" : "failed",
                 plain_text(outcome.note));
      if (outcome.status == Status::wrong) fmt::print(stderr, "--no-verify profiles it all the same\n");
      return exit_code::case_failed;
    }
    fmt::print("{}  {}{}\n{}", c.id(), no_verify_ ? "UNVERIFIED" : "verified",
               outcome.note.empty() ? "" : "; " + plain_text(outcome.note), outcome.diagnosis);
    for (const std::string& line : files) fmt::print("\n{}\n", line);
    return exit_code::done;
  }

  const Workloads& workloads_;
  CaseOptions cases_;
  Policy policy_{};
  std::string target_;
  std::string tool_ = "timeline";
  std::string out_;
  std::string phase_;
  std::string kernel_;
  std::string timeout_ = default_timeout;
  Names tool_arguments_;
  bool in_process_ = false;
  bool no_verify_ = false;
};

}  // namespace

std::unique_ptr<Command> make_profile_command(const Invocation& invocation) {
  return std::make_unique<ProfileCommand>(invocation.workloads);
}

}  // namespace breakeven
