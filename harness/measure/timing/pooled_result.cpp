#include "harness/measure/timing/pooled_result.hpp"

#include "harness/measure/timing/disturbance.hpp"
#include "harness/stats/median.hpp"

namespace breakeven {
namespace {

std::map<std::string, double> numbers_of(const Result& result) {
  std::map<std::string, double> numbers = result.work.counters;
  numbers["median_s"] = median_of(result.seconds());
  numbers["bytes"] = static_cast<double>(result.work.bytes);
  numbers["items"] = static_cast<double>(result.work.items);
  for (const PhaseTime& phase : result.phases) numbers["phase:" + phase.phase] += phase.seconds;
  return numbers;
}

/// Processes that train on other seeds do other amounts of work.
void take_medians(const std::vector<std::map<std::string, double>>& processes, Work& work) {
  std::map<std::string, std::vector<double>> values;
  for (const auto& numbers : processes) {
    for (const auto& [name, value] : numbers) values[name].push_back(value);
  }
  work.bytes = static_cast<std::uint64_t>(median_of(values.at("bytes")));
  work.items = static_cast<std::uint64_t>(median_of(values.at("items")));
  for (auto& [name, value] : work.counters) value = median_of(values.at(name));
}

}  // namespace

void PooledResult::add(Result result) {
  if (!spoilt()) results_.push_back(std::move(result));
}

Result PooledResult::joined() const {
  if (spoilt()) return results_.back();
  Result all{.phases = results_.back().phases, .work = results_.back().work};
  Names notes;
  std::map<std::pair<std::string, std::string>, std::vector<double>> phase_seconds;
  for (const Result& one : results_) {
    const int process = all.samples.empty() ? 0 : all.samples.back().process + 1;
    const int round = static_cast<int>(all.samples.size());
    for (const Sample& each : one.samples)
      all.samples.push_back({process + each.process, round + each.round, each.seconds, each.lost_seconds});
    for (const QualityPoint& each : one.quality)
      all.quality.push_back({round + each.round, each.seconds, each.quality});
    for (const PhaseTime& phase : one.phases) phase_seconds[{phase.phase, phase.clock}].push_back(phase.seconds);
    add_once(notes, one.note);
  }
  for (const std::string& note : notes) all.add_note(note);
  for (PhaseTime& phase : all.phases) phase.seconds = median_of(phase_seconds[{phase.phase, phase.clock}]);
  all.disturbed = is_disturbed(all.samples);
  if (results_.size() == 1) return all;
  std::ranges::transform(results_, std::back_inserter(all.processes), numbers_of);
  take_medians(all.processes, all.work);
  return all;
}

}  // namespace breakeven
