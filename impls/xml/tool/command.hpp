#pragma once

#include <memory>

#include "harness/measure/command.hpp"

namespace breakeven::xml {

/// The command `breakeven xml`.
std::unique_ptr<Command> make_tool();

}  // namespace breakeven::xml
