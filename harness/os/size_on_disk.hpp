#pragma once

#include <filesystem>

#include "harness/runtime/names.hpp"

namespace breakeven {

/// Of a file, or of all below a folder. It is for forecasts: a large folder is sampled, what cannot be read counts as
/// empty, and the answer is remembered. It is `most` at most, unless that is zero.
double size_on_disk(const std::filesystem::path& path, double most = 0);
double size_on_disk(const Names& paths);

}  // namespace breakeven
