#pragma once

#include <memory>

#include "harness/gate/case_group.hpp"
#include "harness/store/stored_run.hpp"

namespace breakeven {

/// What one process measures, by its name on each side. The name is empty on a side that lacks it.
using Job = BothSides<std::string>;

/// What a process gave: cases with one process each, or else why it gave none.
struct JobOutcome {
  std::vector<StoredCase> cases;
  std::string failure;
};

struct AdapterOptions {
  BothSides<Names> commands;
  double timeout;
  /// In each round, or 0 for the adapter's own choice.
  std::size_t repetitions;
  /// These two are for plain commands.
  Names prepare;
  bool ignores_output;
  /// Where each side starts. Empty for the current folder.
  BothSides<std::filesystem::path> folders;
};

/// Drives the two sides' programs for `ab`, where they know nothing of breakeven.
class Adapter {
 public:
  virtual ~Adapter() = default;
  /// Throws an InputError if the side is not what the adapter drives.
  virtual Names jobs(std::size_t side) = 0;
  /// Comes once, before a job's first round. A failure need not be told, since that round will meet it too.
  virtual void warm_up(const Job& job) = 0;
  virtual JobOutcome run(const Job& job, std::size_t side) = 0;
};

/// A Google Benchmark binary, with a job for each benchmark.
std::unique_ptr<Adapter> make_gbench_adapter(const AdapterOptions& options);
/// Any command, timed as a whole.
std::unique_ptr<Adapter> make_command_adapter(const AdapterOptions& options);
/// A command that writes a tool's JSON to the path that stands for its `{}`.
std::unique_ptr<Adapter> make_json_adapter(const AdapterOptions& options);

/// Runs a command that is to write a tool's JSON to `file`. A file that stays empty has no cases.
JobOutcome run_for_results(const Names& command, const std::filesystem::path& folder, const std::filesystem::path& file,
                           double timeout);

}  // namespace breakeven
