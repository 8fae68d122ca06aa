#include "harness/adapters/result_files.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <set>

#include "harness/adapters/result_formats.hpp"
#include "harness/os/files.hpp"
#include "harness/runtime/hash.hpp"
#include "harness/store/privacy.hpp"
#include "harness/store/run_folder.hpp"
#include "harness/tool/notes.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

/// `side` is the file itself or its folder, whichever the user named.
StoredRun read_result_file(const fs::path& file, const fs::path& side) {
  const std::string text = read_file(file);
  ToolResults results = parse_tool_results(text, file.string());
  const std::string machine = results.machine.empty() ? "an unnamed machine" : results.machine;
  return {file,
          {{"tool", results.tool},
           {"name", side.string()},
           {"date", results.date},
           {"commit", results.commit},
           {"dirty", results.dirty},
           {"seed", nullptr},
           {"build", {{"checksum", checksum(text)}}},
           {"machine", {{"label", fmt::format("{}, by {}", machine, results.tool)}}}},
          std::move(results.cases)};
}

bool has_json_name(const fs::path& file) { return strcasecmp(file.extension().c_str(), ".json") == 0; }

bool holds_own_runs(const fs::path& folder) {
  const auto is_run = [](const fs::path& path) { return fs::exists(path / "run.json"); };
  return is_run(folder) || std::any_of(fs::directory_iterator(folder), {}, is_run);
}

/// The only name in these runs, if they are hyperfine's.
std::optional<std::string> lone_command(const std::vector<StoredRun>& runs) {
  const bool is_lone = std::ranges::all_of(runs, [&](const StoredRun& run) {
    return run.record.value("tool", "") == hyperfine_name && run.cases.size() == 1 &&
           run.cases.front().id == runs.front().cases.front().id;
  });
  return is_lone ? std::optional(runs.front().cases.front().id) : std::nullopt;
}

}  // namespace

std::vector<StoredRun> read_any_runs(const fs::path& path) {
  if (fs::exists(path) && !fs::is_directory(path)) return {read_result_file(path, path)};
  if (!fs::exists(path) || holds_own_runs(path)) return read_stored_runs(path);
  std::vector<StoredRun> runs;
  Names passed_over;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(path), {})) {
    if (file.filename().string().starts_with('.')) continue;
    if (has_json_name(file)) {
      runs.push_back(read_result_file(file, path));
    } else {
      passed_over.push_back(fmt::format("left out {}: its name does not end in .json", file.string()));
    }
  }
  if (runs.empty()) return read_stored_runs(path);
  tell(passed_over);
  return runs;
}

bool is_of_another_program(const fs::path& path) {
  if (!fs::is_directory(path)) return fs::exists(path);
  if (fs::exists(path / "run.json")) return read_run_record(path / "run.json").contains("adapter");
  return !holds_own_runs(path) && std::any_of(fs::directory_iterator(path), {}, has_json_name);
}

void match_lone_commands(std::vector<StoredRun>& base, const std::vector<StoredRun>& candidate) {
  const std::optional<std::string> was = lone_command(base);
  const std::optional<std::string> is = lone_command(candidate);
  if (!was || !is || was == is) return;
  tell({fmt::format("each side has one command, so '{}' is compared with '{}'", *is, *was)});
  for (StoredRun& run : base) run.cases.front().id = *is;
}

}  // namespace breakeven
