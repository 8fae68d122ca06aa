#pragma once

#include <filesystem>
#include <string>

namespace breakeven::datasets {

/// Returns the compressed tar of the files that a .deb installs. Throws an InputError if it has none.
std::string data_of_debian_package(const std::filesystem::path& package);

}  // namespace breakeven::datasets
