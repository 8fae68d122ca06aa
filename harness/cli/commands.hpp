#pragma once

#include <filesystem>

#include "harness/measure/command.hpp"
#include "harness/measure/workload.hpp"

namespace breakeven {

struct Invocation {
  const Workloads& workloads;
  /// As typed, with the program's name first.
  Names arguments;
};

std::unique_ptr<Command> make_list_command(const Invocation& invocation);
std::unique_ptr<Command> make_machine_command();
std::unique_ptr<Command> make_reproduce_command(const Invocation& invocation);
std::unique_ptr<Command> make_run_command(const Invocation& invocation);
std::unique_ptr<Command> make_bench_command(const Invocation& invocation);
std::unique_ptr<Command> make_report_command();
std::unique_ptr<Command> make_worker_command(const Invocation& invocation);
std::unique_ptr<Command> make_cold_command(const Invocation& invocation);
std::unique_ptr<Command> make_rank_command(const Invocation& invocation);

/// Draws a run's figures and report into `out`, and prints where the report is.
void draw_report(const std::filesystem::path& run, const std::filesystem::path& out);

}  // namespace breakeven
