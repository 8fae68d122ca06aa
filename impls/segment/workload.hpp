#pragma once

#include "harness/measure/command.hpp"
#include "harness/measure/workload.hpp"

namespace breakeven::segment {

std::unique_ptr<Workload> make_workload();
Description describe_study();

/// `breakeven segment`.
std::unique_ptr<Command> make_tool();

}  // namespace breakeven::segment
