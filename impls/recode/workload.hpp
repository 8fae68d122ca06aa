#pragma once

#include "harness/measure/command.hpp"
#include "harness/measure/workload.hpp"

namespace breakeven::recode {

std::unique_ptr<Workload> make_workload();

/// `breakeven recode`.
std::unique_ptr<Command> make_tool();

}  // namespace breakeven::recode
