#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace breakeven::datasets {

/// A public data set. The project holds none of its contents.
struct RealSet {
  std::string name;
  std::string source;
  std::string licence;
  /// Of its unpacked files, as `read` computes it.
  std::string checksum;

  /// NAME or an archive NAME.* in a folder of $BREAKEVEN_DATA, else in data/ of the user's cache.
  std::optional<std::filesystem::path> locate() const;

  /// Says where to put the set if it cannot be located, and is empty otherwise.
  std::string obstacle() const;

  /// The files that `wanted` picks, by their names within the set. Throws unless the whole set has its checksum:
  /// that of the lines "CHECKSUM NAME\n", one for each file, sorted by name.
  std::map<std::string, std::string> read(const std::function<bool(const std::string& name)>& wanted) const;
};

const RealSet& real_set(std::string_view name);

}  // namespace breakeven::datasets
