#include "harness/gate/heat.hpp"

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

void Heat::run_round() {
  const double start_time = now_seconds();
  results_.assign(bouts.size(), {});
  round_repetitions_.clear();
  for (const Bout& bout : bouts) round_repetitions_.push_back(repetitions_for(bout));
  for (Bout& bout : bouts) bout.repetition_seconds = 0;
  broken_ = false;

  const std::size_t first = rounds_++ % 2;
  for (const SideNumbers& together :
       takes_turns_ ? std::vector<SideNumbers>{{first, 1 - first}} : std::vector<SideNumbers>{{first}, {1 - first}}) {
    start(together);
    for (std::size_t i = 0; i < bouts.size(); ++i) take_turns(together, i);
    stop(together);
  }
  keep_results();

  overhead_seconds_ = last_round_seconds_ = now_seconds() - start_time;
  for (std::size_t i = 0; i < bouts.size(); ++i) {
    overhead_seconds_ -= bouts[i].repetition_seconds * static_cast<double>(round_repetitions_[i]);
  }
}

std::size_t Heat::repetitions_for(const Bout& bout) const {
  if (repetitions_ > 0) return repetitions_;
  if (bout.repetition_seconds == 0) return first_repetitions;
  const double share = overhead_seconds_ / static_cast<double>(std::ranges::count_if(bouts, &Bout::is_open));
  return static_cast<std::size_t>(
      std::clamp<double>(share / bout.repetition_seconds, fewest_repetitions, most_repetitions));
}

void Heat::close(Bout& bout) {
  for (const std::size_t side : {0, 1}) close_on(side, bout);
}

void Heat::start(const SideNumbers& sides) {
  BothSides<std::vector<std::size_t>> open;
  for (const std::size_t side : sides) {
    Names ids;
    std::vector<std::size_t> repetitions;
    for (std::size_t i = 0; i < bouts.size(); ++i) {
      if (bouts[i].ids[side].empty()) continue;
      ids.push_back(bouts[i].ids[side]);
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
    const auto open_one = std::ranges::find_if(bouts, &Bout::has_both_sides);
    if (open_one != bouts.end())
      throw InputError(
          fmt::format("the sides cannot be compared: they measure {} on different data", open_one->ids[1]));
  }
}

/// The sides alternate strictly and follow each other on one core, so that both meet the same disturbances. Cases do
/// not mix, since one's threads would spin into the next one's turn.
void Heat::take_turns(const SideNumbers& sides, std::size_t bout) {
  const auto is_running = [&](std::size_t side) {
    return !broken_ && !bouts[bout].ids[side].empty() && !results_[bout][side];
  };
  std::vector<double> seconds;
  core_ = sched_getcpu();  // the scheduler has just found it free
  while (std::ranges::any_of(sides, is_running)) {
    const double start_time = now_seconds();
    for (const std::size_t side : sides) {
      if (!is_running(side)) continue;
      record(side, bout, sides_[side]->ask({{"do", "turn"}, {"case", bouts[bout].ids[side]}, {"core", core_}}));
    }
    seconds.push_back(now_seconds() - start_time);
  }
  // An outside process does all its repetitions in one turn, and keeps to the first number.
  if (seconds.size() == round_repetitions_[bout]) bouts[bout].repetition_seconds += median_of(seconds);
}

void Heat::stop(const SideNumbers& sides) {
  for (const std::size_t side : sides) sides_[side]->send({{"do", "stop"}});
  for (const std::size_t side : sides) sides_[side]->receive();
}

void Heat::record(std::size_t side, std::size_t bout, const Json& answer) {
  core_ = answer.at("core");
  broken_ = broken_ || answer.at("broken").get<bool>();
  if (!answer.at("processes").is_null()) results_[bout][side] = answer["processes"].get<Processes>();
}

void Heat::keep_results() {
  for (std::size_t i = 0; i < bouts.size(); ++i) {
    Bout& bout = bouts[i];
    const auto is_cut_short = [&](std::size_t side) { return !bout.ids[side].empty() && !results_[i][side]; };
    const bool is_whole = !is_cut_short(0) && !is_cut_short(1);
    for (const std::size_t side : {0, 1}) {
      // Half a pair is dropped, unless it is the failure that cut the round short.
      const std::optional<Processes>& result = results_[i][side];
      if (!result || !(is_whole || result->empty())) continue;
      sides_[side]->ask({{"do", "keep"}, {"case", bout.ids[side]}});
      bout.processes[side].insert(bout.processes[side].end(), result->begin(), result->end());
      if (result->empty()) close_on(side, bout);
    }
    if (is_whole && !bout.has_both_sides()) close(bout);
  }
}

void Heat::close_on(std::size_t side, Bout& bout) {
  if (!bout.ids[side].empty()) sides_[side]->ask({{"do", "close"}, {"case", std::exchange(bout.ids[side], "")}});
}

}  // namespace breakeven
