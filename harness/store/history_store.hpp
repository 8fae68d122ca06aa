#pragma once

#include "harness/store/stored_run.hpp"

/// A history is a folder with one file for each run. A file is named after its contents and never changes, so any
/// number of jobs can add at once, and git never has a conflict to resolve.
namespace breakeven {

inline constexpr int history_format_version = 1;

struct HistoryCase {
  std::string status;
  /// Its input's checksum.
  std::string data;
  /// The median, and the fastest repetition. Zero without a time.
  double seconds = 0;
  double fastest = 0;
  /// Over the anchor's time, measured in pairs. Zero without one.
  double ratio = 0;
  /// True if other work spoilt its times. Its ratio stands, since both sides of a pair suffer alike.
  bool disturbed = false;
};

struct HistoryEntry {
  std::string machine;
  /// Of the run.
  std::string date;
  std::string commit;
  /// For people: the commit, or the build where there is none.
  std::string name;
  /// From git, if it knew the commit. The date of the run stands in for that of the commit.
  std::string subject;
  std::string commit_date;
  std::size_t ancestors = 0;
  std::string driver;
  std::string compiler;
  /// The base of the `ab` that measured it.
  std::string anchor;
  std::map<std::string, HistoryCase> cases;

  bool is_same_version(const HistoryEntry& other) const { return name == other.name; }
};

/// Returns the entry's file, and whether it is new.
std::pair<std::filesystem::path, bool> add_to_history(const std::filesystem::path& store, const HistoryEntry& entry);

/// In the order of their commits. Throws an InputError for a file that is damaged or of a later version.
std::vector<HistoryEntry> read_history(const std::filesystem::path& store);

}  // namespace breakeven
