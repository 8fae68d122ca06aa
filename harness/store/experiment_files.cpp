#include "harness/store/experiment_files.hpp"

#include <fmt/format.h>

#include <ranges>

#include "harness/measure/ranks.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/stats/median.hpp"
#include "harness/store/privacy.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

constexpr double suspicious_share = 1.05;
// No cache is further ahead of memory than this.
constexpr double most_from_a_cache = 10;
constexpr std::string_view cached_note = "faster than memory, since its data fit the CPU's cache";
constexpr std::string_view above_ceiling_note =
    "warning: above its ceiling; a cache helped, the machine has sped up, or work was skipped";

const fs::path& created(const fs::path& folder) {
  make_folder(folder);
  return folder;
}

std::string measured(double value) { return fmt::format("{:.7g}", value); }

std::string share_cell(double share) { return fmt::format("{:.4g}", share); }

/// The remark on a share is the last part of a note.
void drop_remark_on_share(std::string& note) {
  for (const std::string_view ending : {cached_note, above_ceiling_note, std::string_view("; ")}) {
    if (note.ends_with(ending)) note.resize(note.size() - ending.size());
  }
}

/// A numeric column stays numeric: "all" becomes the number of threads, and other words leave the cell empty.
std::string axis_cell(const Case& c, const Axis& axis) {
  if (!c.values.contains(axis.name)) return "";
  if (axis.name == "threads") return std::to_string(c.threads());
  if (!axis.is_numeric()) return c.word(axis.name);
  return c.word(axis.name).empty() ? format_number(c.number(axis.name)) : "";
}

Outcome outcome_of(const Names& header, const Names& record) {
  const auto cell = [&](const char* column) { return record[index_of("column", column, header)]; };
  return {.id = cell("case"),
          .status = parse_enum<Status>("status", cell("status"), status_names),
          .median = parse_number(cell("median_s")),
          .bytes = parse_number(cell("bytes")).value_or(0),
          .ceiling_share = parse_number(cell("ceiling_share")),
          .note = cell("note"),
          .disturbed = cell("disturbed") == "1",
          .processes = static_cast<std::size_t>(parse_number(cell("processes")).value_or(0)),
          .shares_gpu = contains(header, ranks_a_gpu_counter) && parse_number(cell(ranks_a_gpu_counter)) > 1,
          .has_dram_share = !cell(dram_share_counter).empty()};
}

/// Pooled samples hide how much the processes differ, so the interval also spans their medians.
MedianEstimate estimate_of(const Result& result) {
  MedianEstimate estimate = estimate_median(result.seconds());
  for (const auto& numbers : result.processes) {
    estimate.low = std::min(estimate.low, numbers.at("median_s"));
    estimate.high = std::max(estimate.high, numbers.at("median_s"));
  }
  return estimate;
}

}  // namespace

bool Outcome::is_above_ceiling() const { return note.ends_with(above_ceiling_note); }

Names result_header(const Description& description) {
  Names header{"case",     "workload", "backend",   "variant", "scope", "dataset",       "status", "repetitions",
               "median_s", "ci_low_s", "ci_high_s", "bytes",   "items", "ceiling_share", "note"};
  for (const Axis& axis : description.axes) header.push_back(axis.name);
  header.insert(header.end(),
                {"binding_ceiling", "input_share", "items_per_s", "host_fallback_bytes", "gpu_throttled_turns",
                 "gpu_other_processes", "output_bytes", peak_memory_counter, "disturbed", "processes",
                 dram_share_counter, joules_counter, counter_watts_counter, sensor_watts_counter});
  header.insert(header.end(), description.counters.begin(), description.counters.end());
  return header;
}

ExperimentFiles::ExperimentFiles(const fs::path& folder, const Description& description, Ceilings ceilings,
                                 double cache_bytes)
    : folder_(created(folder)),
      ceilings_(std::move(ceilings)),
      cache_bytes_(cache_bytes),
      header_(result_header(description)) {
  for (const char* name : {"results.csv", "samples.csv", "phases.csv"})
    logs_.try_emplace(name, folder / name, header_of(name));
  for (const Names& record : logs_.at("results.csv").records()) {
    const Outcome outcome = outcome_of(header_, record);
    if (outcome.status != Status::failed && !outcome.disturbed) remember(outcome);
  }
  drop_unfinished();
}

const Outcome& ExperimentFiles::remember(const Outcome& outcome) {
  places_[outcome.id] = outcomes_.size();
  return outcomes_.emplace_back(outcome);
}

const Outcome* ExperimentFiles::find(const std::string& id) const {
  const auto place = places_.find(id);
  return place == places_.end() ? nullptr : &outcomes_[place->second];
}

void ExperimentFiles::drop_unfinished() {
  for (const char* name : experiment_tables) {
    if (!fs::exists(folder_ / name)) continue;
    CsvLog log(folder_ / name, header_of(name));
    std::vector<Names> records = log.records();
    const auto unfinished = [&](const Names& record) { return find(record.front()) == nullptr; };
    if (std::erase_if(records, unfinished) > 0) log.replace_records(records);
  }
}

void ExperimentFiles::forget(const std::string& id) {
  if (find(id) == nullptr) return;
  places_.clear();
  for (const Outcome& outcome : std::exchange(outcomes_, {})) {
    if (outcome.id != id) remember(outcome);
  }
  drop_unfinished();
}

void ExperimentFiles::raise_ceilings(const Ceilings& raised) {
  CsvLog& log = logs_.at("results.csv");
  std::vector<Names> records = log.records();
  for (Names& record : records) {
    const auto cell = [&](const char* column) -> std::string& { return record[index_of("column", column, header_)]; };
    const std::optional<double> old_share = parse_number(cell("ceiling_share"));
    if (!old_share) continue;
    const std::string& name = cell("binding_ceiling");
    const double share = *old_share / speed_up_of_ceiling(name, ceilings_.at(name), raised.at(name));
    cell("ceiling_share") = share_cell(share);
    if (share <= suspicious_share) drop_remark_on_share(cell("note"));
    outcomes_[places_.at(cell("case"))] = outcome_of(header_, record);
  }
  log.replace_records(records);
  ceilings_ = raised;
}

void ExperimentFiles::copy_case(const std::string& id, const ExperimentFiles& source) {
  for (const char* name : experiment_tables | std::views::reverse) {
    if (!fs::exists(source.folder_ / name)) continue;
    std::vector<Names> records = CsvTable(source.folder_ / name).records();
    std::erase_if(records, [&](const Names& record) { return record.front() != id; });
    append(name, records);
  }
  remember(*source.find(id));
}

const Names& ExperimentFiles::header_of(const std::string& table) const {
  static const std::map<std::string, Names> headers{{"samples.csv", {"case", "process", "round", "seconds", "lost_s"}},
                                                    {"phases.csv", {"case", "phase", "clock", "seconds", "calls"}},
                                                    {"quality.csv", {"case", "round", "seconds", "quality"}},
                                                    {"processes.csv", {"case", "process", "name", "value"}}};
  return table == "results.csv" ? header_ : headers.at(table);
}

void ExperimentFiles::append(const std::string& table, const std::vector<Names>& records) {
  if (records.empty()) return;
  logs_.try_emplace(table, folder_ / table, header_of(table)).first->second.append(records);
}

const Outcome& ExperimentFiles::add(const Case& c, const Result& result) {
  const std::string id = c.id();
  std::vector<Names> samples;
  std::vector<Names> phases;
  std::vector<Names> quality;
  samples.reserve(result.samples.size());
  phases.reserve(result.phases.size());
  quality.reserve(result.quality.size());
  for (const Sample& sample : result.samples) {
    samples.push_back({id, std::to_string(sample.process), std::to_string(sample.round), measured(sample.seconds),
                       measured(sample.lost_seconds)});
  }
  for (const PhaseTime& phase : result.phases) {
    phases.push_back({id, phase.phase, phase.clock, measured(phase.seconds), std::to_string(phase.calls)});
  }
  for (const QualityPoint& point : result.quality) {
    quality.push_back({id, std::to_string(point.round), measured(point.seconds), measured(point.quality)});
  }
  std::vector<Names> processes;
  for (std::size_t process = 0; process < result.processes.size(); ++process) {
    for (const auto& [name, value] : result.processes[process])
      processes.push_back({id, std::to_string(process), name, format_number(value)});
  }
  append("samples.csv", samples);
  append("phases.csv", phases);
  append("quality.csv", quality);
  append("processes.csv", processes);

  const Names record = result_record(c, result);
  append("results.csv", {record});
  return remember(outcome_of(header_, record));
}

Names ExperimentFiles::result_record(const Case& c, Result result) const {
  const Description& description = c.workload->description();
  const Work& work = result.work;
  std::map<std::string, std::string> cells{{"case", c.id()},
                                           {"workload", description.name},
                                           {"backend", std::string(name_of(c.backend()))},
                                           {"variant", c.variant->name},
                                           {"scope", std::string(name_of(c.scope))},
                                           {"dataset", c.dataset.text()},
                                           {"status", std::string(name_of(result.status))},
                                           {"repetitions", std::to_string(result.samples.size())}};
  for (const Axis& axis : description.axes) cells[axis.name] = axis_cell(c, axis);
  for (const auto& [name, value] : work.counters) cells.emplace(name, format_number(value));

  if (result.status == Status::ok) {
    cells["bytes"] = std::to_string(work.bytes);
    cells["items"] = std::to_string(work.items);
    cells["disturbed"] = result.disturbed ? "1" : "0";
    cells["input_share"] = measured(work.input_share);
    if (c.backend() == Backend::cuda) cells["host_fallback_bytes"] = std::to_string(work.host_fallback_bytes);
    if (work.input_share < 1) result.add_note("measured on the first " + format_bytes(static_cast<double>(work.bytes)));
  }
  if (!result.samples.empty()) {
    const MedianEstimate estimate = estimate_of(result);
    cells["processes"] = std::to_string(std::max<std::size_t>(1, result.processes.size()));
    cells["median_s"] = measured(estimate.median);
    cells["ci_low_s"] = measured(estimate.low);
    cells["ci_high_s"] = measured(estimate.high);
    cells["items_per_s"] = measured(static_cast<double>(work.items) / estimate.median);
    if (const auto floor = find_floor(c, work.traffic, ceilings_)) {
      const double share = floor->seconds / estimate.median;
      cells["ceiling_share"] = share_cell(share);
      cells["binding_ceiling"] = floor->ceiling;
      const bool is_on_host = floor->ceiling.starts_with("host_read") || floor->ceiling.starts_with("host_copy");
      const bool is_cached =
          is_on_host && share <= most_from_a_cache && work.traffic.host_read + work.traffic.host_write <= cache_bytes_;
      if (share > suspicious_share) result.add_note(std::string(is_cached ? cached_note : above_ceiling_note));
    }
  }
  cells["note"] = without_folders(result.note);

  Names record;
  for (const std::string& column : header_) record.push_back(cells[column]);
  return record;
}

}  // namespace breakeven
