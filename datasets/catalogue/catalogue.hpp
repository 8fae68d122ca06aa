#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace breakeven::datasets {

/// data/ of the user's cache, if they have one.
std::optional<std::filesystem::path> cached_data_folder();

/// Those of $BREAKEVEN_DATA, then the cache's.
std::vector<std::filesystem::path> data_folders();

/// The first folder NAME or archive NAME.* in these folders.
std::optional<std::filesystem::path> locate_set(const std::string& name,
                                                const std::vector<std::filesystem::path>& folders);

/// Says how to get a set that cannot be located.
std::string absence_of(const std::string& name);

/// A public data set. The project holds none of its contents.
struct RealSet {
  using Choice = std::function<bool(const std::string& name)>;

  std::string name;
  std::string source;
  std::string licence;
  /// That of the lines "CHECKSUM NAME\n", one for each unpacked file, sorted by name.
  std::string checksum;
  /// Text files are in UTF-8, but for those whose names end in one of these ways.
  std::map<std::string, std::string> other_encodings;
  /// A file about the set, which its copies may have changed or dropped. It is left out of the checksum.
  std::string readme;

  /// Empty if the set can be located.
  std::string obstacle() const;

  /// The files that `wanted` picks, by their names within the set. Throws unless the whole set has its checksum.
  std::map<std::string, std::string> read(const Choice& wanted) const;
  std::map<std::string, std::string> read_copy(const std::filesystem::path& copy, const Choice& wanted) const;

  /// One of those files as text, in UTF-8.
  std::string text_of(const std::string& file, std::string bytes) const;

  /// Takes each file's checksum by its name. `copy` is for the message.
  void require_checksum(const std::map<std::string, std::string>& checksums, const std::string& copy) const;
};

std::span<const RealSet> real_sets();
const RealSet& real_set(std::string_view name);

}  // namespace breakeven::datasets
