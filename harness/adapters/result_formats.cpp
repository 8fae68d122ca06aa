#include "harness/adapters/result_formats.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <ctime>

#include "harness/os/nesting.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/store/privacy.hpp"
#include "harness/store/run_folder.hpp"

namespace breakeven {
namespace {

/// Google Benchmark and Python write numbers that JSON does not have.
std::string with_null_for_nan(std::string_view text) {
  constexpr std::array<std::string_view, 8> words{"NaN", "-NaN", "nan", "-nan", "Infinity", "-Infinity", "inf", "-inf"};
  std::string json;
  bool is_in_string = false;
  while (!text.empty()) {
    const auto* word =
        is_in_string ? words.end() : std::ranges::find_if(words, [&](auto w) { return text.starts_with(w); });
    const std::size_t length = word != words.end() ? word->size() : text.front() == '\\' ? 2 : 1;
    json += word != words.end() ? "null" : text.substr(0, length);
    if (text.front() == '"') is_in_string = !is_in_string;
    text.remove_prefix(std::min(length, text.size()));
  }
  return json;
}

/// Reads ISO 8601, and gives nothing for any other text. A time without a zone is taken as UTC.
std::string in_utc(const std::string& date) {
  std::tm parts{};
  const char* rest = strptime(date.c_str(), "%FT%T", &parts);
  if (rest == nullptr) return "";
  strptime(rest + std::strspn(rest, ".0123456789"), "%z", &parts);
  const auto offset = parts.tm_gmtoff;
  return date_text(timegm(&parts) - offset);
}

/// Unlike a loop over the value itself, this refuses what is no list.
const Json::array_t& list_at(const Json& json, const char* key) { return json.at(key).get_ref<const Json::array_t&>(); }

double time_in(const Json& value) { return value.is_null() ? 0 : value.get<double>(); }

StoredCase timed_case(const std::string& name, Processes processes) {
  if (processes.empty() || !are_times(processes)) return {name, Status::ok, "a time is missing, or is not above zero"};
  return {.id = name, .status = Status::ok, .processes = std::move(processes)};
}

/// The rows of one benchmark: its repetitions, and then their aggregates.
StoredCase google_benchmark_case(const std::vector<const Json*>& rows) {
  const Names units{"s", "ms", "us", "ns"};
  const std::string name = rows.front()->at("run_name");
  std::map<std::string, std::vector<double>> times;
  for (const Json* row : rows) {
    if (row->value("error_occurred", false)) return {name, Status::failed, row->value("error_message", "")};
    if (row->value("skipped", false)) return {name, Status::skipped, row->value("skip_message", "")};
    const auto power = static_cast<double>(index_of("time_unit", row->at("time_unit").get<std::string>(), units));
    times[row->value("aggregate_name", "")].push_back(time_in(row->at("real_time")) / std::pow(1000, power));
  }
  return timed_case(name, {times.contains("") ? times[""] : times["median"]});
}

ToolResults google_benchmark_results(const Json& file) {
  const Json& context = file.at("context");
  const Json caches = context.value("caches", Json::array());
  ToolResults results{.tool = "Google Benchmark",
                      .machine = fmt::format("{} cores", context.at("num_cpus").get<double>()),
                      .date = in_utc(context.value("date", ""))};
  // The file does not name the CPU. Its clock and its host's name change from run to run in CI, but its cache stays.
  if (!caches.empty()) results.machine += fmt::format(", {} of cache", format_bytes(caches.back().at("size")));

  // In the order of their registration, since two may have one name, and the order of running may be shuffled.
  std::map<std::tuple<double, double, std::string>, std::vector<const Json*>> benchmarks;
  for (const Json& row : list_at(file, "benchmarks")) {
    if (row.contains("big_o") || row.contains("rms")) continue;  // a fit to a whole family
    const std::string name = row.at("run_name");
    benchmarks[{row.value("family_index", 0.0), row.value("per_family_instance_index", 0.0), name}].push_back(&row);
  }
  for (const auto& [place, rows] : benchmarks) results.cases.push_back(google_benchmark_case(rows));
  return results;
}

StoredCase nvbench_case(const std::string& benchmark, const Json& state) {
  const std::string name = fmt::format("{} {}", benchmark, state.at("name").get<std::string>());
  if (state.value("is_skipped", false)) {
    const std::string reason = state.value("skip_reason", "");
    return {name, reason.starts_with("Unexpected error") ? Status::failed : Status::skipped, reason};
  }
  for (const char* tag : {"nv/cold/time/gpu/mean", "nv/cpu_only/time/cpu/mean", "nv/batch/time/gpu/mean"}) {
    for (const Json& summary : state.at("summaries")) {
      if (summary.at("tag") != tag) continue;
      for (const Json& entry : list_at(summary, "data")) {
        if (entry.at("name") != "value") continue;
        const Json& value = entry.at("value");
        const double seconds = value.is_string() ? parse_number(value.get<std::string>()).value_or(0) : time_in(value);
        StoredCase c = timed_case(name, {{seconds}});
        c.data = tag;  // so that times of different kinds are not compared
        return c;
      }
    }
  }
  return timed_case(name, {});
}

ToolResults nvbench_results(const Json& file) {
  Names devices;
  for (const Json& device : file.at("devices")) devices.push_back(device.at("name"));
  ToolResults results{.tool = "nvbench", .machine = join(devices)};
  for (const Json& benchmark : list_at(file, "benchmarks")) {
    if (benchmark.at("states").is_object()) throw InputError("it is of an nvbench from before its format had versions");
    for (const Json& state : benchmark.at("states")) results.cases.push_back(nvbench_case(benchmark.at("name"), state));
  }
  return results;
}

ToolResults pytest_benchmark_results(const Json& file) {
  ToolResults results{.tool = "pytest-benchmark", .date = in_utc(file.value("datetime", ""))};
  if (const Json cpu = file.at("machine_info").value("cpu", Json()); cpu.is_object()) {
    results.machine = cpu.value("brand_raw", cpu.value("brand", "an unnamed CPU"));  // older versions have the second
    if (cpu.contains("count")) results.machine += fmt::format(", {} cores", cpu["count"].get<double>());
  }
  // Outside a repository, the id is a word.
  const std::string commit = file.value("/commit_info/id"_json_pointer, "");
  if (commit.find_first_not_of("0123456789abcdef") == std::string::npos) results.commit = commit;
  results.dirty = file.value("/commit_info/dirty"_json_pointer, false);
  for (const Json& benchmark : list_at(file, "benchmarks")) {
    const Json& stats = benchmark.at("stats");
    std::vector<double> times;
    for (const Json& time : stats.value("data", Json::array({stats.at("median")}))) times.push_back(time_in(time));
    results.cases.push_back(timed_case(benchmark.at("fullname"), {times}));
  }
  return results;
}

ToolResults hyperfine_results(const Json& file) {
  ToolResults results{.tool = std::string(hyperfine_name)};
  for (const Json& result : list_at(file, "results")) {
    Processes processes;
    for (const Json& time : list_at(result, "times")) processes.push_back({time_in(time)});
    StoredCase& c = results.cases.emplace_back(timed_case(result.at("command"), processes));
    for (const Json& code : result.value("exit_codes", Json::array())) {
      if (code != 0)
        c = {c.id, Status::failed, code.is_null() ? "it was killed" : "it exited with code " + code.dump()};
    }
  }
  return results;
}

ToolResults results_of_any_tool(const Json& file) {
  if (file.contains("benchmarks") && file.contains("context")) return google_benchmark_results(file);
  if (file.contains("benchmarks") && file.contains("devices")) return nvbench_results(file);
  if (file.contains("benchmarks") && file.contains("machine_info")) return pytest_benchmark_results(file);
  if (file.contains("results")) return hyperfine_results(file);
  throw InputError(
      "it is no result of Google Benchmark, nvbench, pytest-benchmark or hyperfine. A run of breakeven is named by "
      "its folder");
}

}  // namespace

ToolResults parse_tool_results(std::string_view text, const std::string& name) {
  if (text.empty()) throw InputError(name + ": it is empty, as when no benchmark has run");
  const std::string json = with_null_for_nan(shallow_json(text, name));
  ToolResults results;
  try {
    results = results_of_any_tool(Json::parse(json));
  } catch (const Json::parse_error& error) {
    const char* fault = error.byte > json.size() ? "it is cut short, as when a benchmark has crashed" : "it is no JSON";
    throw InputError(fmt::format("{}: {}: {}", name, fault, cause_of(error)));
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{}: it is damaged: {}", name, cause_of(error)));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name, error.what()));
  }
  std::map<std::string, std::size_t> uses;
  for (StoredCase& c : results.cases) {
    c.id = without_homes(c.id);
    while (const std::size_t earlier = uses[c.id]++) c.id += fmt::format(" #{}", earlier + 1);
    c.note = without_folders(c.note);
    c.undisturbed = c.processes;
  }
  return results;
}

}  // namespace breakeven
