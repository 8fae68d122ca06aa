#include "harness/store/run_folder.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>

#include <cerrno>
#include <ctime>

#include "harness/measure/build_info.hpp"
#include "harness/measure/machine.hpp"
#include "harness/os/nesting.hpp"
#include "harness/runtime/error.hpp"
#include "harness/store/privacy.hpp"
#include "harness/store/report_files.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

/// What a run and its report write, and so what no experiment may be called and no stranger's folder may hold.
Names reserved_names() {
  Names names = report_file_names();
  names.insert(names.end(), {"figures", "timelines", ".scratch", ".pending"});
  return names;
}

/// Titles, labels and messages may name a path too.
Json with_homes_hidden(Json json) {
  if (json.is_string()) return without_homes(json.get<std::string>());
  if (json.is_structured()) {
    for (Json& inner : json) inner = with_homes_hidden(std::move(inner));
  }
  return json;
}

/// A case's id must keep a path as it was given, since the case is run from its id.
void require_no_home_in_cases(const Json& experiment) {
  for (const Json& series : experiment.value("series", Json::array())) {
    for (const Json& encoded : series.at("cases")) {
      const std::string id = percent_decode(encoded.get<std::string>());
      if (without_homes(id) == id) continue;
      throw InputError(
          id +
          ": results would record this path through a home folder; link to the file with 'ln -s', and name the link");
    }
  }
}

std::string machine_identity(const Json& machine) {
  const Json& gpu = machine.at("gpu");
  const std::string graphics =
      gpu.is_null() ? "no GPU" : fmt::format("{}, driver {}", gpu.at("name").dump(), gpu.at("driver").dump());
  const std::string label = machine.contains("label") ? ", labelled " + machine["label"].dump() : "";
  const Json openmp = machine.value("openmp", Json::object());
  std::string binding;
  for (const char* name : {"OMP_PLACES", "OMP_PROC_BIND"}) {
    if (const Json value = openmp.value(name, Json()); !value.is_null())
      binding += fmt::format(", {}={}", name, value.dump());
  }
  return fmt::format("{}, {} threads{}, huge pages {}, {}{}", machine.at("cpu").dump(), machine.at("threads").dump(),
                     binding, machine.at("huge_pages").dump(), graphics, label);
}

/// A reader must know if a rule may have been fitted to its result.
void note_edited_rules(const Json& known, Json& entry) {
  if (known.contains("rules_edited")) entry["rules_edited"] = known["rules_edited"];
  if (known.at("claims") != entry.at("claims") || known.at("targets") != entry.at("targets"))
    entry["rules_edited"] = date_text();
}

}  // namespace

Json read_run_record(const fs::path& file) {
  Json record = Json::parse(shallow_json(read_file(file), file.string()), nullptr, false);
  const auto has = [&](const char* key) { return record.is_object() && record.contains(key); };
  if (has("format_version") && record["format_version"] != result_format_version) {
    throw InputError(fmt::format("{}: it has format version {}, and this build writes {}", file.string(),
                                 record["format_version"].dump(), result_format_version));
  }
  for (const char* key : {"format_version", "build", "machine", "seed", "commands", "experiments"}) {
    if (!has(key)) throw InputError(file.string() + ": it is damaged, or is not the record of a run");
  }
  return record;
}

std::string_view cause_of(const Json::exception& error) {
  const std::string_view text = error.what();
  return text.substr(text.find(' ') + 1);
}

void require_unused(const fs::path& folder) {
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw InputError(folder.string() + ": it is in use; give --out a new or empty folder");
  }
}

std::string date_text(std::time_t time) { return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(time)); }

RunFolder::RunFolder(const fs::path& path) : path_(path) {
  make_folder(path);
  lock_ = open_file(path, O_RDONLY | O_DIRECTORY);
  // Some network file systems cannot lock at all, which is no reason to refuse them.
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) refuse("another run is writing to it");
  if (fs::exists(path / "run.json")) {
    record_ = read_run_record(path / "run.json");
    return;
  }
  for (const std::string& name : reserved_names()) {
    if (fs::exists(path / name)) refuse(fmt::format("it holds no run, and its {} would be overwritten", name));
  }
}

fs::path RunFolder::fresh_path(const fs::path& parent) {
  make_folder(parent);
  const std::string stamp = fmt::format("{:%Y%m%d-%H%M%S}", fmt::gmtime(std::time(nullptr)));
  fs::path path = parent / stamp;
  for (int copy = 2; !fs::create_directory(path); ++copy) path = parent / fmt::format("{}-{}", stamp, copy);
  return path;
}

void RunFolder::begin(const Json& machine, std::uint64_t seed, const Names& command) {
  const Json public_machine = with_homes_hidden(machine);
  if (record_.is_null()) {
    record_ = {{"format_version", result_format_version},
               {"date", date_text()},
               {"commit", build_info().commit},
               {"dirty", build_info().dirty},
               {"seed", seed},
               {"build", with_homes_hidden(describe_build())},
               {"machine", public_machine},
               {"commands", Json::array()},
               {"data", Json::object()},
               {"experiments", Json::array()}};
  }
  if (record_["build"]["checksum"] != describe_build()["checksum"]) refuse("it was measured with another build");
  if (const std::string was = machine_identity(record_["machine"]); was != machine_identity(public_machine)) {
    refuse(fmt::format("it was measured on another machine ({}; this is {})", was, machine_identity(machine)));
  }
  if (record_["seed"] != seed) refuse("it was measured with the seed " + record_["seed"].dump());

  command_ = without_folders(command);
  if (!contains(record_["commands"], command_)) record_["commands"].push_back(command_);
}

void RunFolder::fix(const std::string& key, const Json& value) {
  const Json known = record_.value(key, Json());
  if (known == value) return;
  if (!record_["experiments"].empty()) {
    refuse(known.is_null() ? "it was measured with no " + key
                           : fmt::format("it was measured with the {} {}", key, known.dump()));
  }
  record_[key] = value;
}

void RunFolder::set_commit(const std::string& commit, bool is_dirty) {
  record_["commit"] = commit;
  record_["dirty"] = is_dirty;
  save();
}

void RunFolder::add_experiment(const Json& experiment, const Json& workload) {
  const std::string name = experiment.at("name");
  if (contains(reserved_names(), name) || name == "run.json" || name.starts_with('.')) {
    throw InputError(fmt::format("an experiment cannot be called '{}'; give it another with --name", name));
  }
  Json entry = with_homes_hidden(experiment);
  entry["command"] = command_;
  for (Json& known : record_["experiments"]) {
    if (known.at("name") != name) continue;
    const Json& fingerprint = experiment.at("fingerprint");
    if (known.at("fingerprint") != fingerprint && known.value("cut_from", Json()) != fingerprint)
      refuse(
          fmt::format("its experiment '{}' has changed: the cases, the scale, the input or its Python code differ, or "
                      "a setting such as "
                      "--processes or --repetitions",
                      name));
    if (known.value("part", Json()) != experiment.value("part", Json()))
      refuse(fmt::format("it holds another part of '{}': a shard resumes only with the same targets", name));
    // An experiment that becomes whole gains claims, which is no edit.
    if (known.at("fingerprint") == fingerprint) note_edited_rules(known, entry);
    known = entry;
    return;
  }
  if (fs::exists(path_ / name / "results.csv")) refuse(fmt::format("its {}/results.csv is not of this run", name));
  require_no_home_in_cases(experiment);
  record_["experiments"].push_back(entry);
  record_["workloads"][workload.at("name").get<std::string>()] = workload;
}

bool RunFolder::reword_experiment(const Json& experiment) {
  for (Json& known : record_["experiments"]) {
    const auto is_same = [&](const char* key) { return known.value(key, Json()) == experiment.value(key, Json()); };
    if (!std::ranges::all_of(std::array{"name", "fingerprint", "part"}, is_same)) continue;
    Json entry = with_homes_hidden(experiment);
    note_edited_rules(known, entry);
    known.update(entry);
    return true;
  }
  return false;
}

void RunFolder::add_peer(const std::string& library, const std::string& version) {
  Json& known = record_["peers"][library];
  if (!known.is_null() && known != version) refuse(fmt::format("it was measured with {} {}", library, known.dump()));
  known = version;
}

void RunFolder::add_checksum(const std::string& input_id, const std::string& checksum) {
  Json& known = record_["data"][input_id];
  if (known == checksum) return;
  if (!known.is_null()) refuse(fmt::format("its input {} has changed", input_id));
  known = checksum;
  save();
}

bool RunFolder::has_timeline(const std::string& id) const {
  const auto files = record_.find("timelines");
  return files != record_.end() && files->contains(id) &&
         fs::exists(timelines_of(path_) / files->at(id).get<std::string>());
}

void RunFolder::add_timeline(const std::string& id, const std::string& file) {
  record_["timelines"][id] = file;
  save();
}

void RunFolder::save() const { write_atomically(path_ / "run.json", json_text(record_, 1) + "\n"); }

void RunFolder::refuse(const std::string& reason) const {
  throw InputError(fmt::format("{}: cannot add to this folder: {}; use another --out", path_.string(), reason));
}

}  // namespace breakeven
