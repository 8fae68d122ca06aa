#include "harness/store/history_store.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/os/files.hpp"
#include "harness/os/nesting.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/hash.hpp"
#include "harness/store/run_folder.hpp"

namespace breakeven {

/// `disturbed` is written only where it is true, so that a run keeps the file name that it was first stored under.
void to_json(Json& json, const HistoryCase& c) {
  json = {{"status", c.status}, {"data", c.data}, {"seconds", c.seconds}, {"fastest", c.fastest}, {"ratio", c.ratio}};
  if (c.disturbed) json["disturbed"] = true;
}

void from_json(const Json& json, HistoryCase& c) {
  c = {json.at("status"),  json.at("data"),  json.at("seconds"),
       json.at("fastest"), json.at("ratio"), json.value("disturbed", false)};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HistoryEntry, machine, date, commit, name, subject, commit_date, ancestors, driver,
                                   compiler, anchor, cases)

namespace {

namespace fs = std::filesystem;

constexpr std::string_view entry_suffix = ".run.json";

HistoryEntry read_entry(const fs::path& file) try {
  const Json json = Json::parse(shallow_json(read_file(file), file.string()));
  if (json.at("format_version") != history_format_version) {
    throw InputError(fmt::format("{}: it has format version {}, and this build reads {}", file.string(),
                                 json["format_version"].dump(), history_format_version));
  }
  HistoryEntry entry = json;
  for (const auto& [id, c] : entry.cases) {
    if (c.seconds < 0 || c.ratio < 0 || (c.seconds > 0 && c.fastest <= 0))
      throw InputError(fmt::format("{}: it is damaged: {} has an impossible time", file.string(), id));
  }
  return entry;
} catch (const Json::exception& error) {
  throw InputError(fmt::format("{}: it is damaged: {}", file.string(), cause_of(error)));
}

}  // namespace

std::pair<fs::path, bool> add_to_history(const fs::path& store, const HistoryEntry& entry) {
  Json json = entry;
  json["format_version"] = history_format_version;
  const std::string text = json_text(json, 1) + "\n";
  // What git knew depends on where the run was added from.
  const Json identity = {entry.date, entry.commit, entry.machine, entry.anchor, entry.cases};
  const fs::path folder = store / slug_of(entry.machine);
  const fs::path file = folder / fmt::format("{}-{}{}", slug_of(entry.date.substr(0, entry.date.find('T'))),
                                             checksum(json_text(identity)), entry_suffix);
  if (fs::exists(file)) return {file, false};
  // Process numbers repeat between containers, so the draft needs a folder of its own.
  const ScratchFolder scratch(folder);
  write_atomically(scratch.path() / "draft", text);
  fs::rename(scratch.path() / "draft", file);
  return {file, true};
}

std::vector<HistoryEntry> read_history(const fs::path& store) {
  if (!fs::is_directory(store)) throw InputError(store.string() + ": no such folder");
  std::vector<fs::path> files;
  for (const auto& machine : fs::directory_iterator(store)) {
    if (!machine.is_directory()) continue;
    for (const auto& file : fs::directory_iterator(machine)) {
      const std::string name = file.path().filename().string();
      if (name.ends_with(entry_suffix) && !name.starts_with('.')) files.push_back(file);
    }
  }
  std::ranges::sort(files);
  std::vector<HistoryEntry> entries;
  entries.reserve(files.size());
  for (const fs::path& file : files) entries.push_back(read_entry(file));
  // Commits that were rebased together share their date.
  std::ranges::stable_sort(
      entries, {}, [](const HistoryEntry& entry) { return std::tie(entry.commit_date, entry.ancestors, entry.date); });
  return entries;
}

}  // namespace breakeven
