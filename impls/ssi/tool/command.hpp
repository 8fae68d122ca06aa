#pragma once

#include <memory>

#include "harness/measure/command.hpp"

namespace breakeven::ssi {

/// The command `breakeven ssi`.
std::unique_ptr<Command> make_tool();

}  // namespace breakeven::ssi
