#pragma once

#include <filesystem>
#include <memory>

#include "harness/measure/workload.hpp"
#include "harness/os/process.hpp"
#include "harness/runtime/names.hpp"

/// What the launchers of Nsight Systems and Nsight Compute share.
namespace breakeven {

struct NsightOrder {
  /// Runs the case, and marks its capture.
  Names program;
  /// The workload's NVTX domain.
  std::string domain;
  /// With the tool's own extension.
  std::filesystem::path report;
  /// The user's own, which replace ours.
  Names arguments;
  std::string phase;
  std::string kernel;
};

class Nsight {
 public:
  virtual ~Nsight() = default;
  virtual const char* extension() const = 0;
  virtual Names command(const NsightOrder& order) const = 0;
  /// Reads a report back.
  virtual std::string diagnosis(const std::filesystem::path& report) const = 0;
};

/// These throw an InputError that says how to get the tool, if it is not found.
std::unique_ptr<Nsight> make_nsys();
std::unique_ptr<Nsight> make_ncu();

/// The command that runs a case in its own process, and marks its capture for a tool.
Names marked_run(const Case& c, const Context& context, Scale scale);

/// Runs a cuda case under Nsight Compute, and returns the share of the GPU memory's peak bandwidth that its first
/// kernels use while they run, each from cold caches. Throws an InputError with the cause if that cannot be had.
double measure_dram_share(const Case& c, const Context& context, Scale scale);

/// Looks at $BREAKEVEN_NSYS or $BREAKEVEN_NCU, on the PATH, and then in the folders that match the patterns.
std::optional<std::filesystem::path> find_nsight(const std::string& name, const Names& patterns);

/// Where CUDA toolkits may be.
Names toolkit_folders();

/// One of our options. `names` has the spelling that we use first, and then the tool's others.
struct ToolOption {
  Names names;
  std::string value;
};

/// Our options, less those that the user gives too, and then the user's. Throws if they name another report.
Names tool_arguments(const std::vector<ToolOption>& ours, const ToolOption& report, const Names& users);

/// Runs a tool that reads a report, and throws with its last words if it fails.
void run_reader(Process::Launch launch);

/// Why a tool left no report, from its output, and what to do about it.
std::string explain_failure(const std::string& output);

/// As a shell would have to be given it.
std::string shell_text(const Names& command);

}  // namespace breakeven
