#include "harness/cli/main.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "harness/cli/commands.hpp"
#include "harness/cli/ending.hpp"
#include "harness/measure/build_info.hpp"
#include "harness/measure/resources.hpp"
#include "harness/measure/timing/tool_runner.hpp"
#include "harness/os/process.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

Commands make_commands(const Invocation& invocation, Commands own) {
  Commands commands;
  commands.push_back(make_list_command(invocation));
  commands.push_back(make_machine_command());
  commands.push_back(make_reproduce_command(invocation));
  commands.push_back(make_run_command(invocation));
  commands.push_back(make_bench_command(invocation));
  commands.push_back(make_profile_command(invocation));
  commands.push_back(make_advise_command(invocation));
  commands.push_back(make_report_command());
  commands.push_back(make_plot_command(invocation));
  commands.push_back(make_merge_command());
  commands.push_back(make_compare_command());
  commands.push_back(make_ab_command(invocation));
  commands.push_back(make_history_command());
  commands.push_back(make_export_command());
  commands.push_back(make_side_command(invocation));
  commands.push_back(make_worker_command(invocation));
  commands.push_back(make_cold_command(invocation));
  commands.push_back(make_rank_command(invocation));
  commands.push_back(make_break_even_command());
  std::ranges::move(own, std::back_inserter(commands));
  for (const auto& workload : invocation.workloads) {
    if (auto tool = workload->tool()) commands.push_back(std::move(tool));
  }
  return commands;
}

void add_option(CLI::App& app, const Option& option) {
  if (bool* const* flag = std::get_if<bool*>(&option.target)) {
    app.add_flag(option.name, **flag, option.help);
    return;
  }
  CLI::Option* added = nullptr;
  if (std::string* const* text = std::get_if<std::string*>(&option.target)) {
    added = app.add_option(option.name, **text, option.help);
    if (!(*text)->empty()) added->default_str(**text);
  } else {
    // An option takes one value each time it is given, or it would swallow the positional arguments after it.
    added = app.add_option(option.name, *std::get<Names*>(option.target), option.help)
                ->allow_extra_args(!option.name.starts_with('-'));
  }
  added->type_name(option.value_name)->required(option.required);
}

void add_command(CLI::App& app, const Usage& usage) {
  CLI::App* command = app.add_subcommand(usage.name, usage.summary)->allow_extras();
  if (usage.summary.empty()) command->group("");
  if (!usage.example.empty()) command->footer("Example:\n  " + usage.example);
  for (const Option& option : usage.options) add_option(*command, option);
  if (!usage.subcommands.empty()) command->require_subcommand(0, 1);
  for (Command* inner : usage.subcommands) add_command(*command, inner->usage());
}

void refuse_extra(const Usage& usage, const std::string& extra) {
  if (!extra.starts_with('-')) throw InputError(fmt::format("{}: unexpected argument '{}'", usage.name, extra));
  Names options;
  for (const Option& option : usage.options) {
    if (option.name.starts_with('-')) options.push_back(option.name);
  }
  const std::string name = extra.substr(0, extra.find('='));
  const char* hint =
      usage.passed_on != nullptr && name.starts_with("--benchmark") ? "\nPut the benchmarks' own flags after --"
      : contains(options, "--set") ? "\nA workload's own options go in --set, as in --set field=city: 'list' has them"
                                   : "";
  throw InputError(unknown_name("option", name, options) + hint);
}

/// OpenMP's threads spin for milliseconds after each loop, on cores that a tool's other stages or other programs need.
/// libgomp reads its settings as it is loaded, so only a fresh start changes that. The spin that is left is shorter
/// than falling asleep and waking up.
void let_idle_threads_sleep(const Invocation& invocation) {
  if (!environment("OMP_WAIT_POLICY") && !environment("GOMP_SPINCOUNT"))
    restart_with(invocation.arguments, "GOMP_SPINCOUNT=1000");
}

int run_parsed(const Invocation& invocation, Command& command, const CLI::App& parsed) {
  const Usage usage = command.usage();
  Names extras = parsed.remaining();
  std::erase(extras, "--");
  Names inner_names;
  for (Command* inner : usage.subcommands) inner_names.push_back(inner->usage().name);
  if (usage.unclaimed != nullptr) {
    *usage.unclaimed = extras;
  } else if (!extras.empty()) {
    if (!inner_names.empty()) throw InputError(unknown_name(usage.name + " command", extras.front(), inner_names));
    refuse_extra(usage, extras.front());
  }
  if (usage.is_tool) let_idle_threads_sleep(invocation);
  if (parsed.get_subcommands().empty()) return run_observed(invocation.workloads, [&] { return command.run(); });
  const CLI::App& inner = *parsed.get_subcommands().front();
  return run_parsed(invocation, *usage.subcommands[index_of("command", inner.get_name(), inner_names)], inner);
}

int dispatch(int argc, char** argv, const Workloads& workloads, Commands own) {
  const Invocation invocation{workloads, Names(argv, argv + argc)};
  const Commands commands = make_commands(invocation, std::move(own));
  CLI::App app("Does the GPU pay, and from what size?", "breakeven");
  app.set_version_flag("--version", "breakeven " + std::string(build_info().version));
  app.require_subcommand(1);
  std::vector<Usage> usages;
  Names public_names;
  for (const auto& command : commands) {
    add_command(app, usages.emplace_back(command->usage()));
    if (!usages.back().summary.empty()) public_names.push_back(usages.back().name);
  }
  if (argc < 2) {
    fmt::print(stderr, "{}", app.help());
    return exit_code::bad_input;
  }
  const std::string& name = invocation.arguments[1];
  const auto usage = std::find_if(usages.begin(), usages.end(), [&](const Usage& each) { return each.name == name; });
  if (usage == usages.end() && !contains(Names{"-h", "--help", "--version"}, name)) {
    throw InputError(unknown_name("command", name, public_names));
  }

  const auto dashes = std::ranges::find(invocation.arguments, "--");
  if (usage != usages.end() && usage->passed_on != nullptr && dashes != invocation.arguments.end()) {
    usage->passed_on->assign(dashes + 1, invocation.arguments.end());
    argc = static_cast<int>(dashes - invocation.arguments.begin());
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see 'breakeven {} --help'", error.what(), name));
  }
  return run_parsed(invocation, *commands[static_cast<std::size_t>(usage - usages.begin())], *app.get_subcommand(name));
}

}  // namespace

int run_main(int argc, char** argv, const Workloads& workloads, Commands own_commands, const Folders& folders) {
  return run_to_exit_code([&] {
    set_resource_folders(folders.program, folders.package);
    return dispatch(argc, argv, workloads, std::move(own_commands));
  });
}

}  // namespace breakeven
