#include "harness/profile/kernel_limits.hpp"

#include <fmt/format.h>

#include <array>
#include <map>

#include "datasets/formats/tables/records.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/store/table.hpp"
#include "harness/trace/timeline.hpp"

namespace breakeven {
namespace {

using Metrics = std::map<std::string, double>;

// Below this percentage of every unit's peak, Nsight Compute's own rules blame latency.
constexpr double binding_percent = 60;

constexpr const char* memory = "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed";
constexpr const char* compute = "sm__throughput.avg.pct_of_peak_sustained_elapsed";
constexpr const char* occupancy = "sm__warps_active.avg.pct_of_peak_sustained_active";
constexpr const char* waves = "launch__waves_per_multiprocessor";

constexpr std::array<std::pair<const char*, const char*>, 3> memory_units{{
    {dram_metric, "device memory"},
    {"lts__throughput.avg.pct_of_peak_sustained_elapsed", "L2"},
    {"l1tex__throughput.avg.pct_of_peak_sustained_active", "L1 and shared memory"},
}};

const std::map<std::string, std::string> stall_causes{
    {"barrier", "barriers"},
    {"branch_resolving", "branches"},
    {"lg_throttle", "room in the queue for global memory"},
    {"long_scoreboard", "global memory"},
    {"math_pipe_throttle", "an arithmetic unit"},
    {"membar", "memory fences"},
    {"mio_throttle", "room in the queue for shared memory"},
    {"no_instruction", "instructions to be fetched"},
    {"short_scoreboard", "shared memory"},
    {"wait", "their own last instruction"},
};

double value_of(const Metrics& metrics, const std::string& name) {
  const auto found = metrics.find(name);
  return found == metrics.end() ? 0 : found->second;
}

std::string main_stall(const Metrics& metrics) {
  constexpr std::string_view prefix = "smsp__average_warps_issue_stalled_";
  std::pair<double, std::string> worst{0, ""};
  for (const auto& [name, warps] : metrics) {
    const std::size_t end = name.rfind("_per_issue_active");
    if (!name.starts_with(prefix) || end == std::string::npos) continue;
    const std::string cause = name.substr(prefix.size(), end - prefix.size());
    if (!cause.ends_with("selected")) worst = std::max(worst, {warps, cause});
  }
  if (worst.first == 0) return "";
  return ": warps wait for " + (stall_causes.contains(worst.second) ? stall_causes.at(worst.second) : worst.second);
}

std::string limiter_of(const Metrics& metrics) {
  if (!metrics.contains(memory) || !metrics.contains(compute)) return "not measured";
  if (std::max(metrics.at(memory), metrics.at(compute)) < binding_percent) {
    const bool fills_gpu = !metrics.contains(waves) || metrics.at(waves) >= 1;
    return (fills_gpu ? "latency" : "latency, with too few blocks to fill the GPU") + main_stall(metrics);
  }
  if (metrics.at(compute) > metrics.at(memory)) return "instructions";
  return std::ranges::max(memory_units, {}, [&](const auto& unit) { return value_of(metrics, unit.first); }).second;
}

/// Each launch's kernel and metrics.
std::vector<std::pair<std::string, Metrics>> read_launches(const std::string& csv) {
  Names lines = split(csv, '\n');
  std::erase_if(lines, [](const std::string& line) { return !line.starts_with('"'); });
  const Names header = lines.empty() ? Names() : datasets::parse_record(lines.front(), {}).texts();
  const auto name_column = static_cast<std::size_t>(std::ranges::find(header, "Kernel Name") - header.begin());
  std::vector<std::pair<std::string, Metrics>> launches;
  for (std::size_t line = 1; line < lines.size(); ++line) {
    Names cells = datasets::parse_record(lines[line], {}).texts();
    if (cells.size() != header.size() || name_column == header.size())
      throw InputError("cannot read what ncu printed of its report");
    if (cells[name_column].empty()) continue;  // the units
    Metrics metrics;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (const auto number = parse_number(join(split(cells[i], ','), ""))) metrics[header[i]] = *number;
    }
    launches.emplace_back(short_kernel_name(cells[name_column]), std::move(metrics));
  }
  return launches;
}

}  // namespace

double dram_share_of(const std::string& csv) {
  double time = 0;
  double weighted_percent = 0;
  for (const auto& [kernel, metrics] : read_launches(csv)) {
    if (!metrics.contains(dram_metric)) throw InputError("ncu gave no bandwidth for " + kernel);
    time += value_of(metrics, duration_metric);
    weighted_percent += value_of(metrics, duration_metric) * metrics.at(dram_metric);
  }
  if (time <= 0) throw InputError("ncu timed no kernel");
  return weighted_percent / time / 100;
}

std::string kernel_limits_text(const std::string& csv) {
  std::map<std::string, Metrics> longest;
  for (auto& [kernel, metrics] : read_launches(csv)) {
    Metrics& known = longest[kernel];
    if (value_of(metrics, duration_metric) >= value_of(known, duration_metric)) known = std::move(metrics);
  }

  std::vector<std::pair<std::string, Metrics>> kernels(longest.begin(), longest.end());
  std::ranges::stable_sort(kernels, std::greater(),
                           [](const auto& each) { return value_of(each.second, duration_metric); });
  std::vector<Names> rows{{"kernel", "a launch", "memory", "compute", "occupancy", "limited by", ""}};
  for (const auto& [name, metrics] : kernels) {
    Names& row = rows.emplace_back(Names{name});
    row.push_back(metrics.contains(duration_metric) ? format_seconds(1e-9 * metrics.at(duration_metric)) : "");
    for (const char* share : {memory, compute, occupancy})
      row.push_back(metrics.contains(share) ? fmt::format("{:.0f}%", metrics.at(share)) : "");
    row.insert(row.end(), {limiter_of(metrics), ""});
  }
  return text_table(rows);
}

}  // namespace breakeven
