// Nsight Compute's command line.
#include <fmt/format.h>

#include "harness/os/files.hpp"
#include "harness/profile/kernel_limits.hpp"
#include "harness/profile/nsight.hpp"
#include "harness/runtime/error.hpp"
#include "harness/trace/timeline.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

fs::path find_ncu() {
  Names folders;
  for (const std::string& toolkit : toolkit_folders())
    folders.insert(folders.end(), {toolkit + "/bin", toolkit + "/nsight-compute*"});
  folders.emplace_back("/opt/nvidia/nsight-compute/*");
  if (const auto path = find_nsight("ncu", folders)) return *path;
  throw InputError(
      "ncu was not found. Install Nsight Compute, which comes with the CUDA toolkit, and put it on the PATH or name it "
      "in BREAKEVEN_NCU. --tool timeline needs no Nsight");
}

class Ncu final : public Nsight {
 public:
  const char* extension() const override { return ".ncu-rep"; }

  Names command(const NsightOrder& order) const override {
    const std::string ranges =
        fmt::format("{}@{}/{}", order.domain, repetition_range, order.phase.empty() ? "" : "*/" + order.phase);
    std::vector<ToolOption> ours{{{"--nvtx"}},
                                 {{"--nvtx-include"}, ranges},
                                 {{"--clock-control"}, "none"},  // or it would lock the clocks of a shared GPU
                                 {{"--target-processes"}, "all"},
                                 {{"--filter-mode"}, "per-launch-config"},
                                 {{"--launch-count", "-c"}, "2"},
                                 {{"--set", "--section", "--metrics"}, "full"},
                                 {{"--import-source"}, "yes"}};
    if (!order.kernel.empty()) ours.push_back({{"--kernel-name", "-k"}, "regex:" + order.kernel});
    Names command = tool_arguments(ours, {{"--export", "-o"}, order.report}, order.arguments);
    command.insert(command.begin(), program_);
    command.insert(command.end(), order.program.begin(), order.program.end());
    return command;
  }

  std::string diagnosis(const fs::path& report) const override { return "\n" + kernel_limits_text(raw_page(report)); }

  std::string raw_page(const fs::path& report) const {
    const ScratchFolder scratch;
    const fs::path table = scratch.path() / "raw.csv";
    run_reader({.command = {program_, "--import=" + report.string(), "--csv", "--page=raw", "--print-units=base",
                            "--print-kernel-base=function"},
                .output = table});
    return read_file(table);
  }

 private:
  std::string program_ = find_ncu();
};

}  // namespace

std::unique_ptr<Nsight> make_ncu() { return std::make_unique<Ncu>(); }

double measure_dram_share(const Case& c, const Context& context, Scale scale) {
  const Ncu ncu;
  const ScratchFolder scratch(context.scratch);
  const fs::path report = scratch.path() / "kernels.ncu-rep";
  const fs::path log = scratch.path() / "log";
  const Names arguments{"--filter-mode=global", "--launch-count=90", "--cache-control=all", "--import-source=no",
                        fmt::format("--metrics={},{}", duration_metric, dram_metric)};
  const Names command = ncu.command({marked_run(c, context, scale), c.workload->description().name, report, arguments});
  const Ending ending = Process({.command = command, .log = log}).wait();
  if (!ending.clean() || !fs::exists(report)) throw InputError("ncu failed: " + explain_failure(read_file(log)));
  return dram_share_of(ncu.raw_page(report));
}

}  // namespace breakeven
