#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

namespace breakeven::datasets {

struct DownloadObserver {
  /// Bytes so far, and in all; that is zero if the server does not say.
  std::function<void(std::uint64_t done, std::uint64_t total)> progress;
  /// Called before a pause, with the reason why the last attempt failed.
  std::function<void(std::chrono::seconds pause, const std::string& cause)> pausing;
};

/// Does nothing if `file` exists. Otherwise downloads into FILE.part, from where an earlier call stopped, and renames
/// that at the end. Throws an InputError that names the address.
///
/// It tries again after a broken connection, and after waiting for a server that is busy (HTTP 429 or 503). It goes on
/// as long as the file grows, and gives up after five attempts in a row that add nothing.
void download(const std::string& url, const std::filesystem::path& file, const DownloadObserver& observer);

}  // namespace breakeven::datasets
