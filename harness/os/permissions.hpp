#pragma once

#include <filesystem>

#include "harness/os/files.hpp"

namespace breakeven {

/// Gives a new file or folder the mode, the access control list, the owner and the group of the one that it will
/// replace, as far as this user and the file system may. Does nothing if `replaced` does not exist.
void inherit_permissions(const Descriptor& file, const std::filesystem::path& replaced);

}  // namespace breakeven
