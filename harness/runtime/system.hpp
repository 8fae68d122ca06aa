#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace breakeven {

/// Seconds on the steady clock, which all processes of a machine share.
double now_seconds();
std::int64_t now_nanoseconds();

/// What "all threads" means: OMP_NUM_THREADS if it is set, and else the cores that this process may use.
int usable_threads();

/// Bytes that this process can still take without swapping or passing its cgroup's limit.
std::size_t available_memory();

std::size_t total_memory();
std::size_t last_level_cache_bytes();
std::string cpu_model();

/// The kernel's transparent huge page mode: always, madvise or never.
std::string huge_page_mode();

/// An environment variable, unless it is unset or empty.
std::optional<std::string> environment(const char* name);

}  // namespace breakeven
