#include "harness/runtime/system.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "harness/runtime/error.hpp"
#include "harness/runtime/host/cores.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

/// The rest of the first line that starts with `key`, without separators in front.
std::string field_of(const fs::path& file, std::string_view key) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (!line.starts_with(key)) continue;
    const auto start = line.find_first_not_of(" \t:", key.size());
    return start == std::string::npos ? "" : line.substr(start);
  }
  return "";
}

std::optional<double> number_in(const fs::path& file, std::string_view key = "", int position = 0) {
  std::istringstream words(field_of(file, key));
  double value = 0;
  for (int i = 0; i <= position; ++i) {
    if (!(words >> value)) return std::nullopt;
  }
  return value >= 0 ? std::optional(value) : std::nullopt;
}

template <class T>
void tighten(std::optional<T>& limit, T value) {
  limit = limit ? std::min(*limit, value) : value;
}

void apply_group(const fs::path& group, CgroupLimits& limits) {
  const auto limit_cores = [&](std::optional<double> quota, std::optional<double> period) {
    if (quota && period && *period > 0) tighten(limits.cores, *quota / *period);
  };
  limit_cores(number_in(group / "cpu.max"), number_in(group / "cpu.max", "", 1));
  limit_cores(number_in(group / "cpu.cfs_quota_us"), number_in(group / "cpu.cfs_period_us"));

  // Use counts the page cache, which the kernel gives back on demand.
  const auto limit_memory = [&](const char* limit_file, const char* use_file, const std::string& stat_prefix) {
    const auto limit = number_in(group / limit_file);
    if (!limit) return;
    const double cached = number_in(group / "memory.stat", stat_prefix + "inactive_file ").value_or(0) +
                          number_in(group / "memory.stat", stat_prefix + "active_file ").value_or(0);
    const double used = std::max(0.0, number_in(group / use_file).value_or(0) - cached);
    tighten(limits.free_bytes, static_cast<std::size_t>(std::max(0.0, *limit - used)));
  };
  limit_memory("memory.max", "memory.current", "");
  limit_memory("memory.limit_in_bytes", "memory.usage_in_bytes", "total_");
}

std::size_t meminfo_bytes(std::string_view key) {
  return static_cast<std::size_t>(number_in("/proc/meminfo", key).value_or(0)) * 1024;
}

}  // namespace

double now_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::int64_t now_nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

CgroupLimits read_cgroup_limits(const fs::path& membership, const fs::path& mount) {
  CgroupLimits limits;
  std::ifstream stream(membership);
  for (std::string id, controllers, path;
       std::getline(stream, id, ':') && std::getline(stream, controllers, ':') && std::getline(stream, path);) {
    fs::path group = mount / controllers;
    apply_group(group, limits);
    for (const auto& part : fs::path(path).relative_path()) apply_group(group /= part, limits);
  }
  return limits;
}

int usable_threads() {
  static const int threads = [] {
    // OpenMP has read the variable already, which may be a list, and has warned if it is malformed.
    const int wanted = environment("OMP_NUM_THREADS") ? omp_get_max_threads() : usable_cores();
    if (wanted > most_threads)
      throw InputError(fmt::format("OMP_NUM_THREADS asks for {} threads, and the limit is {}", wanted, most_threads));
    return std::min(wanted, omp_get_thread_limit());
  }();
  return threads;
}

std::size_t available_memory() {
  const std::size_t system = meminfo_bytes("MemAvailable");
  return std::min(system, read_cgroup_limits().free_bytes.value_or(system));
}

std::size_t total_memory() { return meminfo_bytes("MemTotal"); }

std::size_t dirty_page_limit() {
  const std::optional<double> pages = number_in("/proc/vmstat", "nr_dirty_threshold");
  return pages ? static_cast<std::size_t>(*pages * getpagesize()) : total_memory();
}

std::size_t peak_memory() {
  return static_cast<std::size_t>(number_in("/proc/self/status", "VmHWM").value_or(0)) * 1024;
}

std::size_t last_level_cache_bytes() {
  static const std::size_t bytes = [] {
    double kibibytes = 0;
    for (const char* index : {"index2", "index3"}) {
      const auto size = number_in(fs::path("/sys/devices/system/cpu/cpu0/cache") / index / "size");
      kibibytes = std::max(kibibytes, size.value_or(0));
    }
    constexpr std::size_t typical = std::size_t{32} << 20;
    return kibibytes > 0 ? static_cast<std::size_t>(kibibytes) * 1024 : typical;
  }();
  return bytes;
}

std::string cpu_model() {
  const std::string name = field_of("/proc/cpuinfo", "model name");
  if (name.empty()) {
    // Arm processors give numbers in place of a name.
    const std::string part = field_of("/proc/cpuinfo", "CPU part");
    return part.empty() ? "unknown"
                        : "Arm (implementer " + field_of("/proc/cpuinfo", "CPU implementer") + ", part " + part + ")";
  }
  // Hypervisors often cut the name down to the brand; the numbers still tell generations apart.
  return name + " (family " + field_of("/proc/cpuinfo", "cpu family") + ", model " +
         field_of("/proc/cpuinfo", "model\t") + ")";
}

std::string huge_page_mode() {
  const std::string modes = field_of("/sys/kernel/mm/transparent_hugepage/enabled", "");
  const auto open = modes.find('[');
  return open == std::string::npos ? "never" : modes.substr(open + 1, modes.find(']') - open - 1);
}

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace breakeven
