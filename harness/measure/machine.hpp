#pragma once

#include "harness/measure/json.hpp"

namespace breakeven {

/// The `machine` object of run.json. It creates a CUDA context, so the supervisor leaves it to a child.
Json describe_machine(int device);

/// The `ceilings` object of run.json, on buffers that suit the scale and the machine's memory. Those of files are
/// measured only if a folder is given.
Json measure_ceilings(const Json& machine, Scale scale, const std::filesystem::path& folder);

/// The `build` object of run.json.
Json describe_build();

/// A workload's entry in run.json, on which `list --json` builds.
Json describe_workload(const Description& description);

/// Why no cuda case can run on the machine, or nothing.
std::string gpu_obstacle(const Json& machine);

}  // namespace breakeven
