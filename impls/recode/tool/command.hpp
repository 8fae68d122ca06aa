#pragma once

#include <memory>

#include "harness/measure/command.hpp"

namespace breakeven::recode {

/// The command `breakeven recode`.
std::unique_ptr<Command> make_tool();

}  // namespace breakeven::recode
