#pragma once

#include <filesystem>
#include <map>

#include "harness/runtime/names.hpp"

/// A user's folders and archives. Hidden and special files are left out, with a note.
namespace breakeven::datasets {

/// Sizes, by relative name.
std::map<std::string, std::uintmax_t> list_files(const std::filesystem::path& folder, Names& notes);

/// Contents, by name. An archive's files come in any order, so it is held whole.
std::map<std::string, std::string> unpack_archive(const std::filesystem::path& archive, Names& notes);

/// Decompressed, if the name says that they are compressed.
std::string unpacked(std::string bytes, const std::string& name);

/// Of a file, or of all below a folder. It is for forecasts: a large folder is sampled, what cannot be read counts as
/// empty, and the answer is remembered. It is `most` at most, unless that is zero.
double size_on_disk(const std::filesystem::path& path, double most = 0);
double size_on_disk(const Names& paths);

}  // namespace breakeven::datasets
