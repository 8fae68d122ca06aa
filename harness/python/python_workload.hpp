#pragma once

#include <string_view>

#include "harness/measure/workload.hpp"

/// Workloads that a user's Python file declares. The processes that time them are outside processes, like the peers'.
namespace breakeven {

/// True for a name that stands for such a file.
inline bool is_python_file(std::string_view name) { return name.ends_with(".py"); }

/// Runs the file to learn what it declares, unless this process has done so before. The workload lives as long as the
/// process, and is known to its children too. Throws an InputError with the line of a mistake.
const Workload& load_python_workload(const std::filesystem::path& file, const Workloads& built_in);

/// One that this process or an ancestor has loaded, or null.
const Workload* find_python_workload(std::string_view name);

}  // namespace breakeven
