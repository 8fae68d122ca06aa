#pragma once

#include <memory>

#include "harness/measure/command.hpp"

namespace breakeven::datasets {

/// `breakeven data list|fetch|verify`.
std::unique_ptr<Command> make_data_command();

}  // namespace breakeven::datasets
