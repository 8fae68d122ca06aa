#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace breakeven {

/// These read the steady clock, which all processes of a machine share.
double now_seconds();
std::int64_t now_nanoseconds();

/// Returns what "all threads" means: OMP_NUM_THREADS if it is set, and else the cores that this process may use. The
/// first answer is kept. Throws an InputError if the variable asks for too many.
int usable_threads();

/// Returns the bytes that this process can still take without swapping or passing its cgroup's limit.
std::size_t available_memory();

/// Returns the bytes of memory that the machine has, whatever limits this process.
std::size_t total_memory();

/// Returns the bytes that may wait in the page cache to be written. Beyond them, writers go at their disk's speed.
std::size_t dirty_page_limit();

/// Returns the most bytes that this process has held in memory at a time.
std::size_t peak_memory();

/// Returns the size of the first core's largest cache, or a typical size if the system does not say.
std::size_t last_level_cache_bytes();

/// Returns the processor's name with its family and model numbers, or "unknown".
std::string cpu_model();

/// Returns the kernel's transparent huge page mode: always, madvise or never.
std::string huge_page_mode();

/// Returns a copy of an environment variable, unless it is unset or empty.
std::optional<std::string> environment(const char* name);

}  // namespace breakeven
