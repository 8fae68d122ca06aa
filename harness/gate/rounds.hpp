#pragma once

#include <functional>
#include <vector>

namespace breakeven {

/// Cases that `ab` measures together, a round at a time.
struct RoundTaker {
  /// How many of them want another round.
  std::function<std::size_t()> count_open;
  std::function<double()> last_round_seconds;
  std::function<void()> run_round;
  std::function<void()> close_decided;
  /// Closes those that have had a round, since the budget has no room for another.
  std::function<void()> close_measured;
};

/// Gives each a round in turn, and shows the progress, until nothing is open.
void take_rounds(const std::vector<RoundTaker>& takers, double budget);

}  // namespace breakeven
