#pragma once

#include <filesystem>
#include <optional>

namespace breakeven {

/// The bytes a second at which a file, or the files below a folder, come from their disk, past the page cache. It
/// reads for about `seconds`. Returns nothing if they are empty, or if their file system has no way past its cache.
std::optional<double> measure_read_speed(const std::filesystem::path& path, double seconds);

/// The bytes a second at which a new file in a folder gets onto its disk. It writes for about `seconds`, and leaves
/// nothing behind. Returns nothing if the folder cannot be written to.
std::optional<double> measure_write_speed(const std::filesystem::path& folder, double seconds);

}  // namespace breakeven
