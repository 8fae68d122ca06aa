#pragma once

#include <filesystem>
#include <string>

#include "harness/runtime/names.hpp"

/// Result files get published, so they hold no absolute path and no part of a home folder's path: these would give away
/// a user's name or a site's layout. A home folder is this user's, or any folder in one called `home` or `Users`.
namespace breakeven {

/// A path's last part, or `~` if it is a home folder.
std::string public_name(const std::filesystem::path& path);

/// Puts `~` in the place of each absolute or relative path to a home folder: `../home/ann/a.txt` becomes `~/a.txt`.
std::string without_homes(std::string text);

/// Cuts each path in a message down to its last part, if it is absolute or leads through a home folder.
std::string without_folders(std::string text);

/// The same for a command line, where a path may hold spaces. A path that starts with `..` is cut too.
Names without_folders(Names arguments);

}  // namespace breakeven
