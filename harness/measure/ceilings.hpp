#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/measure/workload.hpp"

namespace breakeven {

/// Measured limits by name: bytes a second, or seconds for the launch latency. A copy counts its bytes once.
using Ceilings = std::map<std::string, double>;

struct CeilingName {
  std::string_view name;
  std::string_view label;
};
inline constexpr std::array<CeilingName, 15> ceiling_names{{
    {"host_read_one", "host read, one thread"},
    {"host_read_all", "host read, all threads"},
    {"host_copy_one", "host copy, one thread"},
    {"host_copy_all", "host copy, all threads"},
    {"host_to_device", "host to device"},
    {"device_to_host", "device to host"},
    {"both_ways", "both ways at once"},
    {"device_read", "device read"},
    {"device_copy", "device copy"},
    {"device_cache_read", "device read from L2"},
    {"file_read_one", "file read, one thread"},
    {"file_read_all", "file read, all threads"},
    {"file_write", "file write"},
    {"file_sync", "file write to the disk"},
    {"launch_latency", "launch latency"},
}};

Ceilings measure_host_ceilings(std::size_t buffer_bytes);
Ceilings measure_device_ceilings(std::size_t buffer_bytes);
/// On a file in that folder, which is read from the page cache.
Ceilings measure_file_ceilings(std::size_t file_bytes, const std::filesystem::path& folder);

/// Gives each ceiling the better of its value and that in `others`.
void keep_best(Ceilings& ceilings, const Ceilings& others);

/// Returns how many times as fast `after` is as `before`, which are two values of that ceiling.
double speed_up_of_ceiling(std::string_view name, double before, double after);

/// The rate of the best of several ways to move `bytes`. Each returns its seconds, and is judged by its median.
double best_rate(std::size_t bytes, const std::vector<std::function<double()>>& ways);
double host_seconds(const std::function<void()>& work);

/// Of a case that reads its input once and writes its output once, along the paths of its backend and scope.
Traffic one_pass_traffic(const Case& c, double input_bytes, double output_bytes);

/// The ceiling that binds a case, and the time that it would take there.
struct Floor {
  std::string ceiling;
  double seconds;
};
std::optional<Floor> find_floor(const Case& c, const Traffic& traffic, const Ceilings& ceilings);

}  // namespace breakeven
