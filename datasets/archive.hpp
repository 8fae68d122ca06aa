#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace breakeven::datasets {

/// A file's contents, decompressed if it is gzip, bzip2, xz or zstd.
std::string read_decompressed(const std::filesystem::path& path);

/// Visits each regular file of a folder or an archive with its relative name, in no fixed order. Nothing is unpacked
/// to disk.
void for_each_file(const std::filesystem::path& folder_or_archive,
                   const std::function<void(const std::string& name, std::string contents)>& visit);

}  // namespace breakeven::datasets
