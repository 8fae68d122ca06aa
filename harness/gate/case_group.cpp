#include "harness/gate/case_group.hpp"

#include <fmt/format.h>
#include <sched.h>

#include "harness/runtime/error.hpp"
#include "harness/runtime/system.hpp"
#include "harness/stats/median.hpp"

namespace breakeven {
namespace {

// Three, so that a pair's median survives one disturbed turn.
constexpr std::size_t fewest_repetitions = 3;
constexpr std::size_t first_repetitions = 5;
constexpr double most_repetitions = 50;

}  // namespace

void CaseGroup::run_round() {
  const double start_time = now_seconds();
  results_.assign(cases.size(), {});
  round_repetitions_.clear();
  for (const PairedCase& paired : cases) round_repetitions_.push_back(repetitions_for(paired));
  for (PairedCase& paired : cases) paired.repetition_seconds = 0;
  broken_ = false;

  const std::size_t first = rounds_++ % 2;
  for (const SideNumbers& together :
       takes_turns_ ? std::vector<SideNumbers>{{first, 1 - first}} : std::vector<SideNumbers>{{first}, {1 - first}}) {
    start(together);
    for (std::size_t i = 0; i < cases.size(); ++i) take_turns(together, i);
    stop(together);
  }
  keep_results();

  overhead_seconds_ = last_round_seconds_ = now_seconds() - start_time;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    overhead_seconds_ -= cases[i].repetition_seconds * static_cast<double>(round_repetitions_[i]);
  }
}

std::size_t CaseGroup::repetitions_for(const PairedCase& paired) const {
  if (repetitions_ > 0) return repetitions_;
  if (paired.repetition_seconds == 0) return first_repetitions;
  const double share = overhead_seconds_ / static_cast<double>(std::ranges::count_if(cases, &PairedCase::is_open));
  return static_cast<std::size_t>(
      std::clamp<double>(share / paired.repetition_seconds, fewest_repetitions, most_repetitions));
}

void CaseGroup::close(PairedCase& paired) {
  for (const std::size_t side : {0, 1}) close_on(side, paired);
}

void CaseGroup::start(const SideNumbers& sides) {
  BothSides<std::vector<std::size_t>> open;
  for (const std::size_t side : sides) {
    Names ids;
    std::vector<std::size_t> repetitions;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (cases[i].ids[side].empty()) continue;
      ids.push_back(cases[i].ids[side]);
      repetitions.push_back(round_repetitions_[i]);
      open[side].push_back(i);
    }
    if (!ids.empty()) sides_[side]->send({{"do", "start"}, {"cases", ids}, {"repetitions", repetitions}});
  }
  for (const std::size_t side : sides) {
    if (open[side].empty()) continue;
    const Json answer = sides_[side]->receive();
    checksums_[side] = answer.at("checksum");
    for (std::size_t i = 0; i < answer.at("turns").size(); ++i) record(side, open[side].at(i), answer["turns"][i]);
  }
  if (!checksums_[0].empty() && !checksums_[1].empty() && checksums_[0] != checksums_[1]) {
    const auto open_one = std::ranges::find_if(cases, &PairedCase::has_both_sides);
    if (open_one != cases.end())
      throw InputError(
          fmt::format("the sides cannot be compared: they measure {} on different data", open_one->ids[1]));
  }
}

/// The sides alternate strictly and follow each other on one core, so that both meet the same disturbances. Cases do
/// not mix, since one's threads would spin into the next one's turn.
void CaseGroup::take_turns(const SideNumbers& sides, std::size_t index) {
  const auto is_running = [&](std::size_t side) {
    return !broken_ && !cases[index].ids[side].empty() && !results_[index][side];
  };
  std::vector<double> seconds;
  core_ = sched_getcpu();  // the scheduler has just found it free
  while (std::ranges::any_of(sides, is_running)) {
    const double start_time = now_seconds();
    for (const std::size_t side : sides) {
      if (!is_running(side)) continue;
      record(side, index, sides_[side]->ask({{"do", "turn"}, {"case", cases[index].ids[side]}, {"core", core_}}));
    }
    seconds.push_back(now_seconds() - start_time);
  }
  // An outside process does all its repetitions in one turn, and keeps to the first number.
  if (seconds.size() == round_repetitions_[index]) cases[index].repetition_seconds += median_of(seconds);
}

void CaseGroup::stop(const SideNumbers& sides) {
  for (const std::size_t side : sides) sides_[side]->send({{"do", "stop"}});
  for (const std::size_t side : sides) sides_[side]->receive();
}

void CaseGroup::record(std::size_t side, std::size_t index, const Json& answer) {
  core_ = answer.at("core");
  broken_ = broken_ || answer.at("broken").get<bool>();
  if (!answer.at("processes").is_null()) results_[index][side] = answer["processes"].get<Processes>();
}

void CaseGroup::keep_results() {
  for (std::size_t i = 0; i < cases.size(); ++i) {
    PairedCase& paired = cases[i];
    const auto is_cut_short = [&](std::size_t side) { return !paired.ids[side].empty() && !results_[i][side]; };
    const bool is_whole = !is_cut_short(0) && !is_cut_short(1);
    for (const std::size_t side : {0, 1}) {
      // Half a pair is dropped, unless it is the failure that cut the round short.
      const std::optional<Processes>& result = results_[i][side];
      if (!result || !(is_whole || result->empty())) continue;
      sides_[side]->ask({{"do", "keep"}, {"case", paired.ids[side]}});
      paired.processes[side].insert(paired.processes[side].end(), result->begin(), result->end());
      if (result->empty()) close_on(side, paired);
    }
    if (is_whole && !paired.has_both_sides()) close(paired);
  }
}

void CaseGroup::close_on(std::size_t side, PairedCase& paired) {
  if (!paired.ids[side].empty()) sides_[side]->ask({{"do", "close"}, {"case", std::exchange(paired.ids[side], "")}});
}

}  // namespace breakeven
