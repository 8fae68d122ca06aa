#pragma once

#include <filesystem>
#include <string>

/// Files that a program reads beside itself: experiments, Python scripts and reference runs.
namespace breakeven {

void set_resource_folders(const std::filesystem::path& program, const std::filesystem::path& package);

/// Finds a path of the source tree, such as "experiments/xml". It looks in $BREAKEVEN_HOME, the program's own sources,
/// ../share/breakeven from the program's file, and the package that the program was built against.
/// If none has it, returns where an installed copy would be.
std::filesystem::path resource(const std::filesystem::path& relative);

/// The shared object through which a workload in Python is profiled. Throws an InputError if it is missing.
std::filesystem::path capture_module();

/// What to say where a resource is not there.
std::string missing_resource(const std::filesystem::path& path);

}  // namespace breakeven
