#include "harness/store/experiment_files.hpp"

#include <fmt/format.h>

#include <set>

#include "harness/runtime/quantity.hpp"
#include "harness/stats/median.hpp"
#include "harness/store/privacy.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

constexpr double suspicious_share = 1.05;
constexpr const char* quality_file = "quality.csv";

Names result_header(const Description& description) {
  Names header{"case",     "workload", "backend",   "variant", "scope", "dataset",       "status", "repetitions",
               "median_s", "ci_low_s", "ci_high_s", "bytes",   "items", "ceiling_share", "note"};
  for (const Axis& axis : description.axes) header.push_back(axis.name);
  header.insert(header.end(),
                {"binding_ceiling", "input_share", "items_per_s", "host_fallback_bytes", "gpu_throttled_turns",
                 "gpu_other_processes", "output_bytes", "peak_memory_bytes", "disturbed"});
  header.insert(header.end(), description.counters.begin(), description.counters.end());
  return header;
}

const fs::path& created(const fs::path& folder) {
  make_folder(folder);
  return folder;
}

std::string measured(double value) { return fmt::format("{:.7g}", value); }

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
          .disturbed = cell("disturbed") == "1"};
}

void keep_finished(CsvLog& log, const std::set<std::string>& finished) {
  std::vector<Names> records = log.records();
  const auto unfinished = [&](const Names& record) { return !finished.contains(record.front()); };
  if (std::erase_if(records, unfinished) > 0) log.replace_records(records);
}

}  // namespace

ExperimentFiles::ExperimentFiles(const fs::path& folder, const Description& description, Ceilings ceilings)
    : folder_(created(folder)),
      ceilings_(std::move(ceilings)),
      header_(result_header(description)),
      results_(folder / "results.csv", header_),
      samples_(folder / "samples.csv", {"case", "process", "round", "seconds", "lost_s"}),
      phases_(folder / "phases.csv", {"case", "phase", "clock", "seconds", "calls"}) {
  std::set<std::string> finished;
  for (const Names& record : results_.records()) {
    const Outcome outcome = outcome_of(header_, record);
    if (outcome.status != Status::failed && !outcome.disturbed) finished.insert(outcomes_.emplace_back(outcome).id);
  }
  keep_finished(results_, finished);
  keep_finished(samples_, finished);
  keep_finished(phases_, finished);
  if (fs::exists(folder_ / quality_file)) {
    CsvLog quality = quality_log();
    keep_finished(quality, finished);
  }
}

CsvLog ExperimentFiles::quality_log() const {
  return {folder_ / quality_file, {"case", "round", "seconds", "quality"}};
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
  samples_.append(samples);
  phases_.append(phases);
  if (!quality.empty()) quality_log().append(quality);

  const Names record = result_record(c, result);
  results_.append({record});
  return outcomes_.emplace_back(outcome_of(header_, record));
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
    const MedianEstimate estimate = estimate_median(result.seconds());
    cells["median_s"] = measured(estimate.median);
    cells["ci_low_s"] = measured(estimate.low);
    cells["ci_high_s"] = measured(estimate.high);
    cells["items_per_s"] = measured(static_cast<double>(work.items) / estimate.median);
    if (const auto floor = find_floor(c, work.traffic, ceilings_)) {
      const double share = floor->seconds / estimate.median;
      cells["ceiling_share"] = fmt::format("{:.4g}", share);
      cells["binding_ceiling"] = floor->ceiling;
      if (share > suspicious_share)
        result.add_note("warning: above its ceiling; a cache helped, or the machine has sped up");
    }
  }
  cells["note"] = without_folders(result.note);

  Names record;
  for (const std::string& column : header_) record.push_back(cells[column]);
  return record;
}

}  // namespace breakeven
