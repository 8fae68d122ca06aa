#pragma once

#include "harness/sweep/sweep.hpp"

/// Each side of `ab` is a supervisor of that side's own build, which measures only when told to and writes an ordinary
/// result folder. `ab` therefore needs to know no workload. docs/internals/protocols.md has the protocol, which
/// outlives a release.
namespace breakeven {

inline constexpr int side_protocol_version = 1;

/// Answers the requests of `ab` until it hangs up. With `takes_turns`, the other side's workers live beside its own.
void serve_side(std::vector<Plan> plans, const Json& machine, RunFolder& folder, SweepOptions options,
                bool takes_turns);

}  // namespace breakeven
