#pragma once

#include "harness/measure/command.hpp"
#include "harness/measure/workload.hpp"

namespace breakeven::ssi {

std::unique_ptr<Workload> make_workload();
Description describe_study();

/// `breakeven ssi`.
std::unique_ptr<Command> make_tool();

}  // namespace breakeven::ssi
