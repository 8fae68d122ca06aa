#include <fmt/format.h>

#include "harness/adapters/adapted_run.hpp"
#include "harness/adapters/words.hpp"
#include "harness/cli/options/gate_options.hpp"
#include "harness/cli/sweep_command.hpp"
#include "harness/gate/paired_run.hpp"
#include "harness/gate/worktrees.hpp"
#include "harness/runtime/error.hpp"
#include "harness/sweep/supervisor.hpp"
#include "harness/tool/flags.hpp"
#include "harness/tool/notes.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

class AbCommand final : public Command {
 public:
  explicit AbCommand(const Invocation& invocation) : invocation_(invocation) {}

  Usage usage() override {
    std::vector<Option> options{
        {"base", &names_[0], "A git revision, a binary or a .py file; with an adapter also a command, in quotes",
         "BASE", true},
        {"new", &names_[1], "The one to judge", "NEW", true},
        {"target", &targets_, "Experiment files or names, workloads or case ids (default: the policy's suite)",
         "TARGET"},
        {"--budget", &budget_, "Stop measuring undecided cases after this long, builds aside", "SECONDS"},
        {"--out", &out_, "Keep the results, in base/ and new/ of this new folder", "DIR"},
        {"--repetitions", &repetitions_, "Time each case this often in each process (default: to suit its start-up)",
         "N"},
        {"--adapter", &adapter_, "Drive other programs: gbench, command or json. What follows -- goes to both sides",
         "NAME"},
        {"--prepare", &prepare_, "With the adapter 'command': run this before each run, untimed", "COMMAND"},
        {"--ignore-output", &ignores_output_,
         "With the adapter 'command' or a workload in Python: let the sides' outputs differ"},
        shard_option(shard_)};
    for (const Option& option : options_of_sides()) options.push_back(option);
    return {.name = "ab",
            .summary = "Measure two revisions, binaries or commands in turns, and say which cases have become slower",
            .example = "breakeven ab main HEAD experiments/ci.toml --budget 120",
            .options = gate_.after(options),
            .passed_on = &arguments_};
  }

  int run() override {
    // Mistakes should show before minutes of building.
    const ProjectPolicy policy = gate_.policy();
    gate_.format();
    if (adapter_.empty()) adapter_ = policy.adapter;
    const bool is_adapted = index_of("adapter", adapter_, adapter_names) > 0;
    refuse_idle_options(is_adapted);
    std::optional<ScratchFolder> scratch;
    if (!out_.empty()) require_unused(out_);
    const fs::path out = out_.empty() ? scratch.emplace().path() : fs::path(out_);
    try {
      if (!(is_adapted ? measure_adapted(policy, out) : measure(policy, out))) return exit_code::case_failed;
    } catch (const Interrupted& interrupt) {
      fmt::print(stderr, "\nbreakeven: interrupted{}\n",
                 out_.empty() ? "" : ". Any finished rounds are in " + out_ + ", for 'compare'");
      return exit_code::signal_base + interrupt.signal;
    }
    // The sides have just shared this machine, even if only one of the builds can see its GPU.
    const StoredRun base = read_stored_run(out / "base");
    return gate_.conclude(
        compare_sides({base}, {read_stored_run(out / "new")}, policy, machine_name(base.record.at("machine"))));
  }

 private:
  /// An option that does nothing would let the user believe that it had.
  void refuse_idle_options(bool is_adapted) const {
    Names idle;
    if (is_adapted) idle = {"--set", "--input", "--scale", "--seed", "--device", "--shard", "--apart"};
    if (adapter_ != "command") idle.emplace_back("--prepare");
    if (adapter_ != "command" && is_adapted) idle.emplace_back("--ignore-output");
    if (adapter_ == "json") idle.emplace_back("--repetitions");
    for (const std::string& word : invocation_.arguments) {
      if (word == "--") break;
      if (const std::string name = split(word, '=').front(); contains(idle, name))
        throw InputError(fmt::format("the adapter '{}' takes no {}", adapter_, name));
    }
    if (is_adapted && !targets_.empty()) {
      throw InputError(fmt::format("unexpected argument '{}'; put each command in quotes, or its arguments after --",
                                   targets_.front()));
    }
  }

  double budget() const { return parse_real("--budget", budget_, 0, 1e7); }
  std::size_t repetitions() const {
    return repetitions_.empty() ? 0 : parse_count("--repetitions", repetitions_, 1, 1e6);
  }

  static void build_both(Contender& base, Contender& candidate, const ProjectPolicy& policy) {
    tell(cautions_about(base, candidate));
    build(base, policy);
    build(candidate, policy);
    catch_interrupts();
  }

  /// A side in Python needs no program of its own: a file names its workload, and a revision has the targets' files.
  void choose_programs(BothSides<Contender>& contenders, const ProjectPolicy& policy) const {
    if (contenders[0].is_python != contenders[1].is_python)
      throw InputError("a .py file is compared with another. For revisions, write: ab BASE NEW FILE.py");
    if (contenders[0].is_python && !targets_.empty())
      throw InputError(
          fmt::format("unexpected argument '{}'; choose among the files' cases with --set", targets_.front()));
    const bool is_python = are_in_python(Contender().own_targets(targets_, policy));
    for (Contender& contender : contenders) contender.is_python |= is_python && !contender.commit.empty();
    if (ignores_output_ && !contenders[1].is_python)
      throw InputError(
          fmt::format("the adapter '{}' takes no --ignore-output, except for workloads in Python", adapter_));
  }

  /// These two return false if the machine is not as --require asks.
  bool measure(const ProjectPolicy& policy, const fs::path& out) {
    cases_.context();
    cases_.scale();
    parse_timeout(timeout_);
    std::ranges::copy(arguments_, std::back_inserter(targets_));
    for (const std::string& target : targets_) {
      if (names_a_file(target) && !fs::exists(target)) throw InputError(target + ": no such file");
    }
    PairedRunOptions options{.budget = budget(),
                             .repetitions = repetitions(),
                             .takes_turns = !apart_,
                             .shard = parse_shard(shard_),
                             .command = invocation_.recorded_command()};
    BothSides<Contender> contenders{find_contender(names_[0]), find_contender(names_[1])};
    choose_programs(contenders, policy);
    build_both(contenders[0], contenders[1], policy);
    options.commits = {contenders[0].commit, contenders[1].commit};
    // A variant in Python may be its own reference, so the new side is also checked against the base's.
    const ScratchFolder outputs;
    const auto sharing = [&](const char* variable) {
      return ignores_output_ ? Names() : Names{fmt::format("{}={}", variable, outputs.path().string())};
    };
    SideLink base(fmt::format("the base ({})", names_[0]),
                  side_command(contenders[0], policy, out / "base", sharing("BREAKEVEN_KEEP_OUTPUTS")));
    base.greeting();  // so that a mistake is told once
    SideLink candidate(fmt::format("the new side ({})", names_[1]),
                       side_command(contenders[1], policy, out / "new", sharing("BREAKEVEN_BASE_OUTPUTS")));
    if (!cases_.requirement_met(candidate.greeting().at("machine"))) return false;
    const std::string base_commit =
        options.commits[0].empty() ? base.greeting().value("commit", "") : options.commits[0];
    run_in_pairs({&base, &candidate}, policy.after(base_commit), options);
    return true;
  }

  bool measure_adapted(const ProjectPolicy& policy, const fs::path& out) const {
    AdaptedRunOptions options{.adapter = adapter_,
                              .driving = {.timeout = parse_timeout(timeout_),
                                          .repetitions = repetitions(),
                                          .prepare = prepare_.empty() ? Names() : split_words(prepare_),
                                          .ignores_output = ignores_output_},
                              .arguments = arguments_,
                              .budget = budget(),
                              .machine = probe_machine(cases_.context().device),
                              .command = invocation_.recorded_command()};
    if (!cases_.requirement_met(options.machine)) return false;
    if (!machine_.empty()) options.machine["label"] = machine_;
    BothSides<AdaptedSide> sides{find_adapted_side(names_[0], policy), find_adapted_side(names_[1], policy)};
    build_both(sides[0].contender, sides[1].contender, policy);
    run_adapted(sides, policy, options, out);
    return true;
  }

  std::vector<Option> options_of_sides() {
    std::vector<Option> options = cases_.selecting();
    for (const Option& option : cases_.common()) options.push_back(option);
    options.insert(options.end(), {timeout_option(timeout_), machine_option(machine_), apart_option(apart_)});
    return options;
  }

  Names side_command(const Contender& contender, const ProjectPolicy& policy, const fs::path& out,
                     const Names& environment) {
    Names command = contender.command(environment);
    command.insert(command.end(), {"side", "--out=" + out.string()});
    for (const Option& option : options_of_sides()) {
      if (const auto* flag = std::get_if<bool*>(&option.target)) {
        if (**flag) command.push_back(option.name);
      } else if (option.name != "--require") {
        const auto* text = std::get_if<std::string*>(&option.target);
        for (const std::string& value : text != nullptr ? Names{**text} : *std::get<Names*>(option.target)) {
          if (!value.empty()) command.push_back(fmt::format("{}={}", option.name, value));
        }
      }
    }
    std::ranges::copy(contender.own_targets(targets_, policy), std::back_inserter(command));
    return command;
  }

  const Invocation& invocation_;
  CaseOptions cases_;
  GateOptions gate_;
  BothSides<std::string> names_;
  Names targets_;
  Names arguments_;
  std::string adapter_;
  std::string prepare_;
  bool ignores_output_ = false;
  std::string budget_ = "300";
  std::string timeout_ = default_timeout;
  std::string out_;
  std::string repetitions_;
  std::string shard_;
  std::string machine_;
  bool apart_ = false;
};

}  // namespace

std::unique_ptr<Command> make_ab_command(const Invocation& invocation) {
  return std::make_unique<AbCommand>(invocation);
}

}  // namespace breakeven
