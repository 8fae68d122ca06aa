#pragma once

#include "harness/measure/command.hpp"
#include "harness/measure/workload.hpp"

// CMake defines both for a program that links breakeven::harness.
#ifndef BREAKEVEN_PROGRAM_FOLDER
#define BREAKEVEN_PROGRAM_FOLDER ""
#define BREAKEVEN_PACKAGE_FOLDER ""
#endif

namespace breakeven {

using Commands = std::vector<std::unique_ptr<Command>>;

/// Where the program's sources and the harness's were, when the program was built.
struct Folders {
  std::filesystem::path program;
  std::filesystem::path package;
};

/// The whole command line, for these workloads. Returns the exit code.
int run_main(int argc, char** argv, const Workloads& workloads, Commands own_commands = {},
             const Folders& folders = {BREAKEVEN_PROGRAM_FOLDER, BREAKEVEN_PACKAGE_FOLDER});

}  // namespace breakeven
