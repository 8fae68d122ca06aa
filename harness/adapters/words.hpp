#pragma once

#include "harness/runtime/names.hpp"

namespace breakeven {

/// Splits a command at white space, and takes quotes and backslashes as a shell does. It expands nothing. Throws an
/// InputError if the command is empty, leaves a quote open, or has an operator that needs a shell.
Names split_words(std::string_view command);

}  // namespace breakeven
