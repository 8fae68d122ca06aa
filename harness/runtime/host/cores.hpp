#pragma once

#include <sched.h>

#include <filesystem>
#include <optional>

namespace breakeven {

/// The limit of --threads and OMP_NUM_THREADS.
inline constexpr int most_threads = 4096;

/// The cores that this process may use. With OMP_PROC_BIND or OMP_PLACES set, OpenMP pins the first thread as it
/// loads, so that thread's own affinity mask says too little. These are then the cores of all OpenMP's places.
cpu_set_t allowed_cores();

/// The tightest limits among a process's control groups and their parents, in either cgroup version.
struct CgroupLimits {
  std::optional<double> cores;
  std::optional<std::size_t> free_bytes;
};
CgroupLimits read_cgroup_limits(const std::filesystem::path& membership = "/proc/self/cgroup",
                                const std::filesystem::path& mount = "/sys/fs/cgroup");

/// How many threads can run at once: the allowed cores, or the cgroup's quota where that is lower.
int usable_cores();

}  // namespace breakeven
