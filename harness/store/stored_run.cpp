#include "harness/store/stored_run.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "harness/measure/timing/disturbance.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/hash.hpp"
#include "harness/store/csv.hpp"
#include "harness/store/run_folder.hpp"
#include "harness/tool/notes.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

/// The key of a case's input in run.json: its id without the backend, the variant, the scope and their settings.
std::string input_of(const std::string& id, const Json& workload) {
  constexpr std::size_t dataset = 4;
  const Names parts = split(id, ':');
  Names kept{parts.front()};
  for (std::size_t i = dataset; i < parts.size(); ++i) {
    const auto shapes_input = [&](const Json& axis) {
      return axis.at("shapes_input").get<bool>() && parts[i].starts_with(axis.at("name").get<std::string>() + "=");
    };
    if (i == dataset || std::any_of(workload.at("axes").begin(), workload.at("axes").end(), shapes_input))
      kept.push_back(parts[i]);
  }
  return join(kept, ":");
}

double positive(const CsvTable& table, std::size_t row, const std::string& column) {
  const double value = table.number(row, column);
  if (!std::isnormal(value) || value < 0) table.fail(row, column + " must be above zero");
  return value;
}

/// For a column that a run need not have.
double number_or_zero(const CsvTable& table, std::size_t row, const std::string& column) {
  return contains(table.header(), column) ? table.number(row, column) : 0;
}

/// The cases that have a row.
std::map<std::string, StoredCase> read_rows(const fs::path& folder) {
  if (!fs::exists(folder / "results.csv")) return {};
  const CsvTable results(folder / "results.csv");
  const CsvTable samples(folder / "samples.csv");
  const CsvTable phases(folder / "phases.csv");
  std::map<std::string, std::map<double, std::vector<Sample>>> samples_by_process;
  for (std::size_t row = 0; row < samples.records().size(); ++row) {
    const Sample sample{.seconds = positive(samples, row, "seconds"),
                        .lost_seconds = number_or_zero(samples, row, "lost_s")};
    samples_by_process[samples.text(row, "case")][samples.number(row, "process")].push_back(sample);
  }
  std::map<std::string, std::map<std::string, double>> phase_seconds;
  for (std::size_t row = 0; row < phases.records().size(); ++row) {
    phase_seconds[phases.text(row, "case")][phases.text(row, "phase")] += phases.number(row, "seconds");
  }

  std::map<std::string, StoredCase> cases;
  for (std::size_t row = 0; row < results.records().size(); ++row) {
    const std::string& id = results.text(row, "case");
    const std::string& status = results.text(row, "status");
    if (cases.contains(id)) results.fail(row, "the case has a row already");
    if (!contains(status_names, status)) results.fail(row, fmt::format("'{}' is no status", status));
    StoredCase& c = cases[id] = {id, parse_enum<Status>("status", status, status_names), results.text(row, "note")};
    if (c.status != Status::ok) continue;

    const double share = positive(results, row, "input_share");
    std::size_t count = 0;
    const bool is_marked = number_or_zero(results, row, "disturbed") != 0;
    for (const auto& [process, own] : samples_by_process[id]) {
      std::vector<double>& times = c.processes.emplace_back();
      for (const Sample& sample : own) times.push_back(sample.seconds / share);
      if (!is_marked && !is_disturbed(own)) c.undisturbed.push_back(times);
      count += own.size();
    }
    if (static_cast<double>(count) != results.number(row, "repetitions")) {
      results.fail(
          row, fmt::format("it has {} repetitions, and samples.csv has {}", results.text(row, "repetitions"), count));
    }
    for (const auto& [phase, time] : phase_seconds[id]) c.phase_seconds[phase] = time / share;
    c.bytes = results.number(row, "bytes") / share;
    c.items = results.number(row, "items") / share;
  }
  return cases;
}

/// Experiments that were run together have copies of one measurement, which must count once.
void pool(StoredCase& known, const StoredCase& more) {
  if (known.is_bad()) return;
  if (more.is_bad() || !known.is_timed()) {
    known = more;
  } else if (more.is_timed() && !contains(known.processes, more.processes.front())) {
    known.processes.insert(known.processes.end(), more.processes.begin(), more.processes.end());
    known.undisturbed.insert(known.undisturbed.end(), more.undisturbed.begin(), more.undisturbed.end());
  }
}

StoredCase listed_case(const Json& json, const fs::path& file) {
  StoredCase c{.id = json.at("case"),
               .note = json.at("note"),
               .data = json.at("data"),
               .items = 1,
               .peak_memory = json.at("peak_memory")};
  const std::string status = json.at("status");
  if (contains(status_names, status)) c.status = parse_enum<Status>("status", status, status_names);
  c.undisturbed = c.processes = json.at("seconds").get<Processes>();
  if (status != c.status_name() || !are_times(c.processes))
    throw InputError(fmt::format("{}: it is damaged: {} has an impossible status or time", file.string(), c.id));
  return c;
}

void read_cases(StoredRun& run) {
  for (const Json& listed : run.record.value("cases", Json::array()))
    run.cases.push_back(listed_case(listed, run.folder / "run.json"));
  std::map<std::string, std::size_t> place_of;
  for (const Json& experiment : run.record.at("experiments")) {
    const std::string name = experiment.at("name");
    if (name.empty() || name.starts_with('.') || contains(name, '/')) {
      throw InputError(fmt::format("{}: '{}' is no name of an experiment", (run.folder / "run.json").string(), name));
    }
    const Json& workload = run.record.at("workloads").at(experiment.at("workload").get<std::string>());
    std::map<std::string, StoredCase> rows = read_rows(run.folder / name);
    Names ids = planned_cases(experiment);
    const std::set<std::string> planned(ids.begin(), ids.end());
    for (const auto& [id, row] : rows) {
      if (!planned.contains(id)) ids.push_back(id);
    }
    for (const std::string& id : ids) {
      StoredCase c = rows.contains(id) ? std::move(rows[id]) : StoredCase{id};
      c.data = run.record.at("data").value(input_of(id, workload), "");
      const auto [place, is_new] = place_of.emplace(id, run.cases.size());
      is_new ? run.cases.push_back(std::move(c)) : pool(run.cases[place->second], c);
    }
  }
}

}  // namespace

bool are_times(const Processes& processes) {
  const auto is_time = [](double seconds) { return seconds >= 1e-18 && seconds <= 1e9; };
  return std::ranges::all_of(processes,
                             [&](const auto& own) { return !own.empty() && std::ranges::all_of(own, is_time); });
}

void to_json(Json& json, const StoredCase& c) {
  json = {{"case", c.id},   {"status", c.status_name()}, {"note", c.note},
          {"data", c.data}, {"seconds", c.processes},    {"peak_memory", c.peak_memory}};
}

void StoredRun::require_finished() const {
  if (std::ranges::any_of(cases, [](const StoredCase& c) { return !c.status; }))
    throw InputError(folder.string() + ": it is unfinished; resume it, or measure it afresh");
}

bool StoredRun::is_paired_with(const StoredRun& other) const {
  if (!record.contains("pairing") || !other.record.contains("pairing")) return false;
  const Json& own = record["pairing"];
  return own.at("id") == other.record["pairing"].at("id") && own.at("side") != other.record["pairing"].at("side");
}

void require_run(const fs::path& folder) {
  if (!fs::is_directory(folder))
    throw InputError(folder.string() +
                     (fs::exists(folder) ? ": it is a file; name the folder of a run" : ": no such folder"));
  if (holds_both_sides(folder)) {
    throw InputError(fmt::format("{}: it holds both sides of an ab run; name {} or {}", folder.string(),
                                 (folder / "base").string(), (folder / "new").string()));
  }
  if (!fs::exists(folder / "run.json")) throw InputError(folder.string() + ": it has no run.json, so it is no run");
}

StoredRun read_stored_run(const fs::path& folder) {
  require_run(folder);
  const fs::path file = folder / "run.json";
  StoredRun run{folder, read_run_record(file)};
  try {
    // What readers take for granted must fail here, where the file can be named.
    run.text("date");
    run.given_name();
    build_name(run.record);
    machine_name(run.record.at("machine"));
    run.is_paired_with(run);
    run.paired_cases();
    read_cases(run);
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{}: it is damaged: {}", file.string(), cause_of(error)));
  }
  return run;
}

std::vector<StoredRun> read_stored_runs(const fs::path& folder) {
  std::set<fs::path> found;
  Names passed_over;
  if (fs::is_directory(folder) && !fs::exists(folder / "run.json") && !holds_both_sides(folder)) {
    for (const auto& entry : fs::directory_iterator(folder)) {
      if (fs::exists(entry.path() / "run.json")) {
        found.insert(entry.path());
      } else if (entry.is_directory() && !entry.path().filename().string().starts_with('.')) {
        passed_over.push_back(fmt::format("left out {}: it has no run.json", entry.path().string()));
      }
    }
  }
  if (found.empty()) return {read_stored_run(folder)};
  std::ranges::sort(passed_over);
  tell(passed_over);
  std::vector<StoredRun> runs;
  runs.reserve(found.size());
  for (const fs::path& each : found) runs.push_back(read_stored_run(each));
  return runs;
}

Names planned_cases(const Json& experiment) {
  if (experiment.contains("part")) return experiment["part"];
  Names ids;
  std::set<std::string> seen;
  for (const Json& series : experiment.at("series")) {
    for (const Json& id : series.at("cases")) {
      if (seen.insert(id.get<std::string>()).second) ids.push_back(id);
    }
  }
  return ids;
}

std::string machine_name(const Json& machine) {
  if (machine.contains("label")) return machine["label"];
  const Json& gpu = machine.at("gpu");
  const int threads = machine.at("threads");
  const int cores = machine.value("cores", threads);
  const std::string limit = threads == cores ? "" : fmt::format(" with OpenMP set to {} threads", threads);
  return fmt::format("{}, {} cores{}, {}", machine.at("cpu").get<std::string>(), cores, limit,
                     gpu.is_null() ? "no GPU" : gpu.at("name").get<std::string>());
}

std::string build_name(const Json& record) {
  const std::string commit = record.at("commit").get<std::string>().substr(0, 10);
  std::string binary = record.at("build").at("checksum");
  for (const Json& workload : record.value("workloads", Json::object())) {
    if (workload.contains("source_checksum"))
      binary = checksum(binary.append(workload["source_checksum"].get<std::string>()));
  }
  binary.resize(std::min<std::size_t>(binary.size(), 6));
  if (commit.empty()) return "build " + binary;
  return record.at("dirty").get<bool>() ? fmt::format("{}+{}", commit, binary) : commit;
}

bool holds_both_sides(const fs::path& folder) {
  return fs::exists(folder / "base/run.json") && fs::exists(folder / "new/run.json");
}

}  // namespace breakeven
