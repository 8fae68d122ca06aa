#pragma once

#include <filesystem>

#include "harness/measure/json.hpp"
#include "harness/stats/comparison.hpp"

namespace breakeven {

/// A case as a run's files have it. If it was measured for several experiments apart, their processes are pooled.
struct StoredCase {
  std::string id;
  /// Empty if it was planned, and has no row.
  std::optional<Status> status;
  std::string note;
  /// Its input's checksum.
  std::string data;
  /// Times, bytes and items are for the whole input, where a prefix of it was measured.
  Processes processes;
  std::map<std::string, double> phase_seconds;
  double bytes = 0;
  double items = 0;
  /// The processes that other work did not disturb: none if the case is marked, and all if the run did not measure
  /// that.
  Processes undisturbed;
  /// For people, where it is known.
  std::string peak_memory;

  bool is_timed() const { return status == Status::ok && !processes.empty(); }
  bool is_disturbed() const { return is_timed() && undisturbed.empty(); }
  bool is_bad() const { return !status || status == Status::wrong || status == Status::failed; }
  std::string status_name() const { return status ? std::string(name_of(*status)) : "unfinished"; }
};

/// True if each process has times, all of which a clock can give. The ratio of any two is then a number.
bool are_times(const Processes& processes);

/// As the run.json of `ab --adapter` lists it.
void to_json(Json& json, const StoredCase& c);

/// A run's folder, read without any knowledge of its workloads.
struct StoredRun {
  std::filesystem::path folder;
  Json record;
  /// In the order of their plans.
  std::vector<StoredCase> cases;

  std::string text(const char* key) const { return record.at(key); }
  /// What the user called it, if it is of another program's benchmarks. Otherwise empty.
  std::string given_name() const { return record.value("name", ""); }
  /// Throws an InputError if a planned case has no row.
  void require_finished() const;
  /// True if `ab` measured the two together.
  bool is_paired_with(const StoredRun& other) const;
  /// How many cases that `ab` compared, in all its shards.
  std::size_t paired_cases() const { return record.value("/pairing/cases"_json_pointer, std::size_t{0}); }
};

/// Throws an InputError that says what the path is instead, unless it is the folder of one run.
void require_run(const std::filesystem::path& folder);

/// Throws an InputError that names the file and the line if something is damaged.
StoredRun read_stored_run(const std::filesystem::path& folder);

/// The run in a folder, or else the runs in its subfolders. A note names each subfolder that holds none.
std::vector<StoredRun> read_stored_runs(const std::filesystem::path& folder);

/// The cases that an experiment's entry in run.json stands for: all, or a shard's part.
Names planned_cases(const Json& experiment);

/// What makes a machine the same one: its label, or else its CPU, usable cores and GPU.
std::string machine_name(const Json& machine);

/// What a run measured, for people: its commit, and its binary's checksum where the commit does not say it all.
std::string build_name(const Json& record);

/// True for the folder of an `ab` run.
bool holds_both_sides(const std::filesystem::path& folder);

}  // namespace breakeven
