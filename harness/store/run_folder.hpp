#pragma once

#include <ctime>
#include <filesystem>

#include "harness/measure/json.hpp"
#include "harness/os/files.hpp"

namespace breakeven {

inline constexpr int result_format_version = 1;

/// Reads a run.json, and throws an InputError if it is damaged or of another version.
Json read_run_record(const std::filesystem::path& file);

/// What the JSON library found wrong, without the name of its exception.
std::string_view cause_of(const Json::exception& error);

/// Throws an InputError unless the path is free or an empty folder.
void require_unused(const std::filesystem::path& folder);

/// A time in UTC, as run.json writes it.
std::string date_text(std::time_t time = std::time(nullptr));

/// True if an experiment's entry in run.json has something for the report to draw.
inline bool has_figure(const Json& experiment) { return !experiment.at("figure").is_null(); }

inline std::filesystem::path timelines_of(const std::filesystem::path& run) { return run / "timelines"; }

/// A run's folder and its run.json, locked against a second writer.
class RunFolder {
 public:
  explicit RunFolder(const std::filesystem::path& path);

  /// A new, empty folder below `parent`, named by the time.
  static std::filesystem::path fresh_path(const std::filesystem::path& parent);

  /// Starts the record, or throws unless the one that is there has the same build, machine and seed.
  /// Nothing is written before save().
  void begin(const Json& machine, std::uint64_t seed, const Names& command);

  /// Sets a key of a new record, and throws if an older one differs. Null stands for its absence.
  void fix(const std::string& key, const Json& value);

  /// For a caller that knows better than the build, which may have seen only the harness's checkout.
  void set_commit(const std::string& commit, bool is_dirty = false);

  /// Throws if the folder has an experiment of that name that measures something else. One that measures the same takes
  /// the new texts, figure and rules, and one that was cut to its headline becomes whole.
  void add_experiment(const Json& experiment, const Json& workload);

  /// Gives the experiment of that name new texts, a new figure and new rules. Returns false, and changes nothing, if
  /// the folder lacks it or it measures something else. This needs no begin(), so any machine and build may do it.
  bool reword_experiment(const Json& experiment);

  std::size_t experiment_count() const { return record_.at("experiments").size(); }

  /// Throws if that library was recorded in another version.
  void add_peer(const std::string& library, const std::string& version);

  /// Throws if that input was recorded with other contents. Saves.
  void add_checksum(const std::string& input_id, const std::string& checksum);

  bool has_timeline(const std::string& id) const;
  /// `file` is a name in timelines_of(path()). Saves.
  void add_timeline(const std::string& id, const std::string& file);

  Json& ceilings() { return record_["ceilings"]; }
  void save() const;

  const std::filesystem::path& path() const { return path_; }

 private:
  [[noreturn]] void refuse(const std::string& reason) const;

  std::filesystem::path path_;
  Descriptor lock_;
  Json record_;
  /// The command that is adding to the folder.
  Json command_;
};

}  // namespace breakeven
