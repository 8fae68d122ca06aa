#pragma once

#include <string>

#include "harness/runtime/names.hpp"

/// Result files get published, so they hold no absolute path: it would give away a user's name or a site's layout.
namespace breakeven {

/// Cuts each absolute path in a message down to its last part.
std::string without_folders(std::string text);

/// The same for a command line, where a path may hold spaces.
Names without_folders(Names arguments);

}  // namespace breakeven
