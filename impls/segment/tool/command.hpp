#pragma once

#include <memory>

#include "harness/measure/command.hpp"

namespace breakeven::segment {

/// The command `breakeven segment`.
std::unique_ptr<Command> make_tool();

}  // namespace breakeven::segment
