#pragma once

#include <filesystem>
#include <optional>

namespace breakeven {

/// The bytes a second at which a file, or the files below a folder, come from their disk, past the page cache. It
/// reads for about `seconds`. Returns nothing if they are empty, or if their file system has no way past its cache.
std::optional<double> measure_read_speed(const std::filesystem::path& path, double seconds);

}  // namespace breakeven
