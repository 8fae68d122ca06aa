#pragma once

#include "datasets/io/file.hpp"

namespace breakeven::datasets {

/// Returns how a zip's directory is damaged, or nothing. libarchive passes over what a damaged one no longer lists,
/// and never compares its names with those in front of the members. It has found `entries` entries.
std::string damage_of_zip_directory(const RegularFile& zip, std::size_t entries);

}  // namespace breakeven::datasets
