#include "harness/measure/machine.hpp"

#include <fmt/format.h>

#include "harness/cli/options/case_options.hpp"
#include "harness/measure/ceilings.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/sweep/supervisor.hpp"
#include "harness/tool/flags.hpp"

namespace breakeven {
namespace {

void print_hardware(const Json& machine) {
  const auto text = [](const Json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); };
  fmt::print("CPU     {}, {} usable threads, {}, {} last-level cache\n", text(machine["cpu"]), text(machine["threads"]),
             text(machine["simd"]), format_bytes(machine["last_level_cache_bytes"]));
  fmt::print("Memory  {}, transparent huge pages: {}\n", format_bytes(machine["memory_bytes"]),
             text(machine["huge_pages"]));
  const Json& gpu = machine["gpu"];
  if (gpu.is_null()) return fmt::print("GPU     none: {}\n", gpu_obstacle(machine));
  fmt::print("GPU     {}, {}, {} L2, compute capability {}, CUDA driver {}\n", text(gpu["name"]),
             format_bytes(gpu["memory_bytes"]), format_bytes(gpu["l2_bytes"]), text(gpu["compute_capability"]),
             text(gpu["cuda_driver"]));
}

void print_ceilings(const Ceilings& ceilings) {
  fmt::print("\nCeilings, on buffers of {}; a copy counts its bytes once\n", format_bytes(ceilings.at("buffer_bytes")));
  for (const auto& [name, label] : ceiling_names) {
    const auto found = ceilings.find(std::string(name));
    if (found == ceilings.end()) continue;
    const double value = found->second;
    fmt::print("  {:<24}{:>12}\n", label,
               name == "launch_latency" ? format_seconds(value) : fmt::format("{:.1f} GB/s", value / 1e9));
  }
}

class MachineCommand final : public Command {
 public:
  Usage usage() override {
    return {"machine",
            "Show the hardware and measure its ceilings",
            "breakeven machine --json",
            {{"--json", &json_, "Print JSON"}, scale_option(scale_), device_option(device_)}};
  }

  int run() override {
    const Json ceilings =
        probe_ceilings(parse_device(device_), parse_scale(scale_), std::filesystem::temp_directory_path());
    const Json machine = probe_machine(parse_device(device_));
    if (json_) {
      fmt::print("{}\n", json_text({{"machine", machine}, {"ceilings", ceilings}, {"build", describe_build()}}, 2));
    } else {
      print_hardware(machine);
      print_ceilings(ceilings);
    }
    return exit_code::done;
  }

 private:
  bool json_ = false;
  std::string scale_ = "quick";
  std::string device_ = "0";
};

}  // namespace

std::unique_ptr<Command> make_machine_command() { return std::make_unique<MachineCommand>(); }

}  // namespace breakeven
