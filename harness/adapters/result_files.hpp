#pragma once

#include "harness/store/stored_run.hpp"

namespace breakeven {

/// The runs at a path: what read_stored_runs() finds, or else another tool's JSON file, or a folder of those.
std::vector<StoredRun> read_any_runs(const std::filesystem::path& path);

/// hyperfine names a case by its command, which differs between two builds. If each side has one command, this gives
/// the base's the new one's name, with a note.
void match_lone_commands(std::vector<StoredRun>& base, const std::vector<StoredRun>& candidate);

/// True for a file, a folder of JSON files, or one side of `ab --adapter`.
bool is_of_another_program(const std::filesystem::path& path);

}  // namespace breakeven
