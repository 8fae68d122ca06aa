#pragma once

#include <functional>
#include <list>
#include <optional>

#include "harness/os/files.hpp"
#include "harness/runtime/names.hpp"

namespace breakeven {

/// Which files of a folder a command may replace.
struct OutputRules {
  /// The documented names. The first one that is written is the main file.
  Names names;
  /// Whether files of these names are the command's own in that folder. If not, none of them may exist.
  std::function<bool(const std::filesystem::path&)> is_own;
  /// Optional: the relative paths of an earlier output's files whose names vary, such as a report's figures.
  std::function<Names(const std::filesystem::path&)> further_names;
};

/// True if the folder holds nothing but these names and hidden files.
bool holds_only(const std::filesystem::path& folder, const Names& names);

/// The first `count` bytes of a regular file, or all of a shorter one. Empty if there is no such file.
std::string start_of_file(const std::filesystem::path& path, std::size_t count);

/// Files that belong together, in a folder that may hold the user's files too. They replace an earlier output as a
/// whole, or not at all. At no moment does the folder hold files of two outputs, and while the main file is there, so
/// are the others. The folder itself stays, since a shell or a container may be using it.
class OutputFolder {
 public:
  /// Throws an InputError if a file that is not the command's own is in the way. Creates nothing.
  OutputFolder(std::filesystem::path path, OutputRules rules);

  /// Calls `fill` to write the draft of one file.
  void write(const std::string& name, const std::function<void(AtomicFile&)>& fill);

  /// The hidden folder of drafts, for another program to write into. All that it holds is committed.
  std::filesystem::path drafts();

  /// Removes the earlier output, also those of its files that have no successor, and moves the drafts in.
  void commit();

 private:
  /// Those of the documented names, the earlier output's and `drafted` that exist. Throws if they must stay.
  Names files_to_replace(const Names& drafted) const;
  Names drafted_names();

  std::filesystem::path path_;
  OutputRules rules_;
  std::optional<ScratchFolder> scratch_;
  std::list<AtomicFile> files_;
};

}  // namespace breakeven
