#pragma once

#include "harness/measure/workload.hpp"

namespace breakeven {

/// The whole command line, for these workloads. Returns the exit code.
int run_main(int argc, char** argv, const Workloads& workloads);

}  // namespace breakeven
