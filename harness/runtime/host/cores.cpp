#include "harness/runtime/host/cores.hpp"

#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "harness/runtime/system.hpp"

namespace breakeven {

cpu_set_t allowed_cores() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> members(static_cast<std::size_t>(omp_get_place_num_procs(place)));
    omp_get_place_proc_ids(place, members.data());
    for (const int core : members) CPU_SET(core, &cores);
  }
  if (CPU_COUNT(&cores) > 0 || sched_getaffinity(0, sizeof cores, &cores) == 0) return cores;
  // The call fails on a machine that has more cores than a mask has bits.
  const long online = sysconf(_SC_NPROCESSORS_ONLN);
  for (long core = 0; core < online; ++core) CPU_SET(core, &cores);
  return cores;
}

int usable_cores() {
  static const int count = [] {
    const cpu_set_t allowed = allowed_cores();
    const int cores = CPU_COUNT(&allowed);
    const auto quota = read_cgroup_limits().cores;
    return quota ? std::clamp(static_cast<int>(std::floor(*quota)), 1, cores) : cores;
  }();
  return count;
}

}  // namespace breakeven
