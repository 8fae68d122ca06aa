#include "harness/store/exports.hpp"

#include <fmt/format.h>

#include "harness/stats/median.hpp"

namespace breakeven {
namespace {

constexpr double nanoseconds = 1e9;

std::vector<double> repetitions_of(const StoredCase& c) {
  std::vector<double> seconds;
  for (const auto& process : c.undisturbed) seconds.insert(seconds.end(), process.begin(), process.end());
  return seconds;
}

/// No CPU time is measured, and readers need one: it repeats the time on the clock.
void add_google_benchmark_rows(const StoredCase& c, std::size_t family, Json& rows) {
  const std::vector<double> seconds = repetitions_of(c);
  const auto row = [&](double time, Json own) {
    own.update({{"run_name", c.id},
                {"family_index", family},
                {"per_family_instance_index", 0},
                {"repetitions", seconds.size()},
                {"threads", 1},
                {"real_time", time * nanoseconds},
                {"cpu_time", time * nanoseconds},
                {"time_unit", "ns"},
                {"bytes_per_second", c.bytes / time},
                {"items_per_second", c.items / time}});
    rows.push_back(std::move(own));
  };
  for (std::size_t i = 0; i < seconds.size(); ++i) {
    row(seconds[i], {{"name", c.id}, {"run_type", "iteration"}, {"repetition_index", i}, {"iterations", 1}});
  }
  row(median_of(seconds), {{"name", c.id + "_median"},
                           {"run_type", "aggregate"},
                           {"aggregate_name", "median"},
                           {"aggregate_unit", "time"},
                           {"iterations", seconds.size()}});
}

Json google_benchmark_json(const StoredRun& run) {
  Json rows = Json::array();
  for (std::size_t i = 0; i < run.cases.size(); ++i) {
    if (!run.cases[i].undisturbed.empty()) add_google_benchmark_rows(run.cases[i], i, rows);
  }
  const Json& machine = run.record.at("machine");
  return {{"context",
           {{"date", run.text("date")},
            {"host_name", machine_name(machine)},
            {"executable", "breakeven"},
            {"num_cpus", machine.at("threads")},
            {"mhz_per_cpu", 0},
            {"cpu_scaling_enabled", false},
            {"caches", Json::array()},
            {"load_avg", Json::array()},
            {"library_build_type", "release"},
            {"commit", run.text("commit")}}},
          {"benchmarks", rows}};
}

Json bencher_measures(const StoredCase& c) {
  const MedianEstimate time = estimate_median(repetitions_of(c));
  const auto metric = [](double value, double lower, double upper) {
    return Json{{"value", value}, {"lower_value", lower}, {"upper_value", upper}};
  };
  return {{"latency", metric(time.median * nanoseconds, time.low * nanoseconds, time.high * nanoseconds)},
          {"throughput", metric(c.items / time.median, c.items / time.high, c.items / time.low)}};
}

Json github_action_row(const StoredCase& c) {
  const std::vector<double> seconds = repetitions_of(c);
  const MedianEstimate time = estimate_median(seconds);
  return {{"name", c.id},
          {"unit", "ns"},
          {"value", time.median * nanoseconds},
          {"range", fmt::format("± {:.0f}", (time.high - time.low) / 2 * nanoseconds)},
          {"extra", fmt::format("{:.4g} GB/s; {} repetitions", c.bytes / time.median / 1e9, seconds.size())}};
}

}  // namespace

Json export_run(const StoredRun& run, ExportFormat format) {
  if (format == ExportFormat::gbench) return google_benchmark_json(run);
  Json json = format == ExportFormat::bencher ? Json::object() : Json::array();
  for (const StoredCase& c : run.cases) {
    if (c.undisturbed.empty()) continue;
    if (format == ExportFormat::bencher) {
      json[c.id] = bencher_measures(c);
    } else {
      json.push_back(github_action_row(c));
    }
  }
  return json;
}

}  // namespace breakeven
