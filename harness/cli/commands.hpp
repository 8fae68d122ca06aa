#pragma once

#include <filesystem>

#include "harness/measure/command.hpp"
#include "harness/measure/workload.hpp"

namespace breakeven {

struct Invocation {
  const Workloads& workloads;
  /// As typed, with the program's name first.
  Names arguments;

  /// For run.json, where the program has its plain name.
  Names recorded_command() const {
    Names command = arguments;
    command.front() = "breakeven";
    return command;
  }
};

std::unique_ptr<Command> make_list_command(const Invocation& invocation);
std::unique_ptr<Command> make_machine_command();
std::unique_ptr<Command> make_reproduce_command(const Invocation& invocation);
std::unique_ptr<Command> make_run_command(const Invocation& invocation);
std::unique_ptr<Command> make_bench_command(const Invocation& invocation);
std::unique_ptr<Command> make_profile_command(const Invocation& invocation);
std::unique_ptr<Command> make_advise_command(const Invocation& invocation);
std::unique_ptr<Command> make_report_command();
std::unique_ptr<Command> make_plot_command(const Invocation& invocation);
std::unique_ptr<Command> make_merge_command();
std::unique_ptr<Command> make_compare_command();
std::unique_ptr<Command> make_ab_command(const Invocation& invocation);
std::unique_ptr<Command> make_history_command();
std::unique_ptr<Command> make_export_command();
std::unique_ptr<Command> make_side_command(const Invocation& invocation);
std::unique_ptr<Command> make_worker_command(const Invocation& invocation);
std::unique_ptr<Command> make_cold_command(const Invocation& invocation);
std::unique_ptr<Command> make_rank_command(const Invocation& invocation);
std::unique_ptr<Command> make_break_even_command();

/// Runs a module of plots/ in this Python, and returns whether it succeeded.
bool run_module(const std::string& python, const std::string& module, const Names& arguments);

/// The same for a module that draws. Without a Python for it, throws an InputError that names `what` it would draw and
/// the command to `retry`.
bool run_plots(const std::string& module, const Names& arguments, const std::string& what, const std::string& retry);

/// Draws a run's figures and report into `out`, and prints where the report is.
void draw_report(const std::filesystem::path& run, const std::filesystem::path& out);

}  // namespace breakeven
