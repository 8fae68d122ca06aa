#pragma once

#include <sched.h>

namespace breakeven {

/// The limit of --threads and OMP_NUM_THREADS.
inline constexpr int most_threads = 4096;

/// The cores that this process may use. With OMP_PROC_BIND or OMP_PLACES set, OpenMP pins the first thread as it
/// loads, so that thread's own affinity mask says too little. These are then the cores of all OpenMP's places.
cpu_set_t allowed_cores();

/// How many threads can run at once: the allowed cores, or the cgroup's quota where that is lower.
int usable_cores();

}  // namespace breakeven
