#pragma once

#include <memory>

#include "harness/measure/command.hpp"

namespace breakeven::bzip2 {

/// `breakeven bzip2`.
std::unique_ptr<Command> make_tool();

}  // namespace breakeven::bzip2
