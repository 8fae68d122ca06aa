#include <fmt/format.h>

#include "harness/cli/gate_options.hpp"
#include "harness/cli/sweep_command.hpp"
#include "harness/gate/paired_run.hpp"
#include "harness/gate/worktrees.hpp"
#include "harness/runtime/error.hpp"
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
        {"base", &names_[0], "A git revision, or a binary", "BASE", true},
        {"new", &names_[1], "The one to judge", "NEW", true},
        {"target", &targets_, "Experiment files or names, workloads or case ids (default: the policy's suite)",
         "TARGET"},
        {"--budget", &budget_, "Stop measuring undecided cases after this long, builds aside", "SECONDS"},
        {"--out", &out_, "Keep the results, in base/ and new/ of this new folder", "DIR"},
        {"--repetitions", &repetitions_, "Time each case this often in each process (default: to suit its start-up)",
         "N"},
        shard_option(shard_)};
    for (const Option& option : options_of_sides()) options.push_back(option);
    return {"ab", "Measure two revisions or binaries in turns, and say which cases have become slower",
            "breakeven ab main HEAD experiments/ci.toml --budget 120", gate_.after(options)};
  }

  int run() override {
    // Mistakes should show before minutes of building.
    const ProjectPolicy policy = gate_.policy();
    gate_.format();
    cases_.context();
    cases_.scale();
    parse_timeout(timeout_);
    for (const std::string& target : targets_) {
      if (names_a_file(target) && !fs::exists(target)) throw InputError(target + ": no such file");
    }
    PairedRunOptions options{
        .budget = parse_real("--budget", budget_, 0, 1e7),
        .repetitions = repetitions_.empty() ? 0 : parse_count("--repetitions", repetitions_, 1, 1e6),
        .takes_turns = !apart_,
        .shard = parse_shard(shard_),
        .command = invocation_.recorded_command()};
    BothSides<Contender> contenders{find_contender(names_[0]), find_contender(names_[1])};
    std::optional<ScratchFolder> scratch;
    if (!out_.empty()) require_unused(out_);
    tell(cautions_about(contenders[0], contenders[1]));

    for (Contender& contender : contenders) build(contender, policy);
    options.commits = {contenders[0].commit, contenders[1].commit};
    const fs::path out = out_.empty() ? scratch.emplace().path() : fs::path(out_);
    catch_interrupts();
    try {
      SideLink base(fmt::format("the base ({})", names_[0]), side_command(contenders[0], policy, out / "base"));
      base.greeting();  // so that a mistake is told once
      SideLink candidate(fmt::format("the new side ({})", names_[1]), side_command(contenders[1], policy, out / "new"));
      if (!cases_.requirement_met(candidate.greeting().at("machine"))) return exit_code::case_failed;
      const std::string base_commit =
          options.commits[0].empty() ? base.greeting().value("commit", "") : options.commits[0];
      run_in_pairs({&base, &candidate}, policy.after(base_commit), options);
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
  std::vector<Option> options_of_sides() {
    std::vector<Option> options = cases_.selecting();
    for (const Option& option : cases_.common()) options.push_back(option);
    options.insert(options.end(), {timeout_option(timeout_), machine_option(machine_), apart_option(apart_)});
    return options;
  }

  Names side_command(const Contender& contender, const ProjectPolicy& policy, const fs::path& out) {
    Names command{contender.binary.string(), "side", "--out=" + out.string()};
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
