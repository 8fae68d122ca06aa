#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace breakeven::datasets {

/// Keeps what is costly to build between runs. The cache is never needed: a damaged entry is built again, and one
/// that cannot be stored is only returned.
class Cache {
 public:
  /// In the cache root, under $BREAKEVEN_CACHE_LIMIT or 4 GiB.
  Cache();
  Cache(std::optional<std::filesystem::path> folder, std::size_t limit_bytes);

  /// An entry belongs to the build that made it, so that a changed generator or reference never meets a stale one.
  /// The least recently used entries make room.
  std::string fetch(const std::string& key, const std::function<std::string()>& build) const;

 private:
  void store(const std::filesystem::path& entry, const std::string& value) const;

  std::optional<std::filesystem::path> folder_;
  std::size_t limit_bytes_;
};

}  // namespace breakeven::datasets
