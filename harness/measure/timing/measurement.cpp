#include "harness/measure/timing/measurement.hpp"

#include "harness/measure/timing/disturbance.hpp"
#include "harness/runtime/system.hpp"
#include "harness/stats/median.hpp"

namespace breakeven {

std::optional<Result> Measurement::take_turn() {
  if (!verified_) {
    verified_ = true;
    const Check check = runner_->verify();
    return check.state == Check::State::done ? std::nullopt : std::optional(finish(check, 0));
  }

  // Only a poisoned run can be checked, so the last repetition must be known as the last before it starts.
  // The first may be the only one, if the verifying run took longer than the budget.
  const bool may_be_only =
      result_.samples.empty() && policy_.min_repetitions <= 1 && runner_->verified_seconds() > policy_.budget;
  const bool last = is_enough(result_.samples.size() + 1);
  const double start = now_seconds();
  const Turn turn = runner_->repeat_without_stop(last || may_be_only);
  spent_ += now_seconds() - start;
  record(turn);
  const bool is_over =
      turn.check && (last || turn.check->state != Check::State::done || is_enough(result_.samples.size()));
  if (!is_over) return std::nullopt;

  result_.disturbed = is_disturbed(result_.samples);
  if (!result_.disturbed || attempt_ >= policy_.attempts || turn.check->state == Check::State::wrong)
    return finish(*turn.check, turn.seconds.back());
  ++attempt_;
  spent_ = 0;
  result_ = {};
  return std::nullopt;
}

void Measurement::record(const Turn& turn) {
  if (result_.samples.empty()) first_process_ = turn.process;
  const auto next_round = [this] { return static_cast<int>(result_.samples.size()); };
  for (const auto& [seconds, quality] : turn.quality) result_.quality.push_back({next_round(), seconds, quality});
  for (std::size_t i = 0; i < turn.seconds.size(); ++i)
    result_.samples.push_back({turn.process - first_process_, next_round(), turn.seconds[i], turn.lost_seconds.at(i)});
}

bool Measurement::is_enough(std::size_t repetitions) const {
  if (repetitions < policy_.min_repetitions) return false;
  if (repetitions >= policy_.max_repetitions || spent_ >= policy_.budget) return true;
  if (result_.samples.size() < samples_for_confidence) return false;
  const MedianEstimate estimate = estimate_median(result_.seconds());
  return estimate.high - estimate.low <= 2 * policy_.precision * estimate.median;
}

Result Measurement::finish(const Check& check, double last_seconds) {
  if (check.state == Check::State::wrong) return {.status = Status::wrong, .note = check.note};
  result_.note = check.note;
  result_.work = runner_->work();
  if (check.state == Check::State::gave_up) {
    result_.samples.clear();
    if (last_seconds > 0) result_.work.counters["items_per_s"] = static_cast<double>(result_.work.items) / last_seconds;
  }
  if (policy_.phases) result_.phases = runner_->phases();
  return std::move(result_);
}

}  // namespace breakeven
