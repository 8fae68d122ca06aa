#pragma once

#include <filesystem>
#include <optional>

#include "impls/xml/source.hpp"

/// A user's document, as UTF-8.
namespace breakeven::xml {

/// Reads a regular file as it is, long stretches on several threads.
Source file_source(const std::filesystem::path& path, int threads);

/// The same, if the file needs neither decompressing nor converting. "-" is standard input, and gives nothing.
std::optional<Source> plain_source(const std::string& path, int threads);

/// The bytes of a file or of standard input, decompressed.
Feed bytes_in(const std::string& path);

/// Converts from the encoding that a byte order mark, the first bytes or the XML declaration give. Unless `is_strict`,
/// US-ASCII passes for the UTF-8 of which it is a part.
Feed as_utf8(Feed bytes, bool is_strict = false);

}  // namespace breakeven::xml
