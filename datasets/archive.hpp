#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace breakeven::datasets {

/// A file's contents, decompressed if it is gzip, bzip2, xz or zstd.
std::string read_decompressed(const std::filesystem::path& path);

/// The same for bytes that were read already. `name` is for messages.
std::string decompress(std::string contents, const std::filesystem::path& name);

/// Hands over the same contents block by block, so that they need not fit in memory.
void stream_decompressed(const std::filesystem::path& path, const std::function<void(std::string_view)>& take);
void stream_decompressed(int descriptor, const std::filesystem::path& name,
                         const std::function<void(std::string_view)>& take);

/// Whether a regular file is a tar or zip archive, compressed or not.
bool is_archive(const std::filesystem::path& path);

using FileVisitor = std::function<void(const std::string& name, std::string contents)>;

/// Visits each regular file of a folder or an archive with its relative name, in no fixed order. Nothing is unpacked
/// to disk. Returns how many special files, and links to anything but a file, it left out.
std::size_t for_each_file(const std::filesystem::path& folder_or_archive, const FileVisitor& visit);

}  // namespace breakeven::datasets
