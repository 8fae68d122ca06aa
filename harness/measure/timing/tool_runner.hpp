#pragma once

#include "harness/measure/timing/runner.hpp"

/// The command scope: a workload's real tool, or a peer's script, in a fresh process that is timed until it exits.
namespace breakeven {

std::unique_ptr<Runner> make_tool_runner(const Case& c, Input& input, const Context& context);

/// Runs a command. If a runner has started this process to see inside it, this also records its phases, its peak
/// memory and perhaps its timeline. Timed runs are never observed.
int run_observed(const Workloads& workloads, const std::function<int()>& command);

/// What a tool on ranks tells run_observed(): the most that any rank has needed, and whether this one answers.
struct ToolObservation {
  bool answers = true;
  std::size_t peak_memory_bytes = 0;
  std::optional<std::uint64_t> rank_bytes_sent;
};
inline ToolObservation tool_observation;

}  // namespace breakeven
