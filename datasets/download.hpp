#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

namespace breakeven::datasets {

/// Bytes so far, and in all; that is zero if the server does not say.
using DownloadProgress = std::function<void(std::uint64_t done, std::uint64_t total)>;

/// Does nothing if `file` exists. Otherwise downloads into FILE.part, from where an earlier call stopped, and renames
/// that at the end. Throws an InputError that names the address.
void download(const std::string& url, const std::filesystem::path& file, const DownloadProgress& progress);

}  // namespace breakeven::datasets
