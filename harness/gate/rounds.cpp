#include "harness/gate/rounds.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/runtime/quantity.hpp"
#include "harness/runtime/system.hpp"
#include "harness/tool/status_line.hpp"

namespace breakeven {

void take_rounds(const std::vector<RoundTaker>& takers, double budget) {
  const auto count_open = [&] {
    std::size_t open = 0;
    for (const RoundTaker& taker : takers) open += taker.count_open();
    return open;
  };
  const std::size_t all = count_open();
  const double deadline = now_seconds() + budget;
  StatusLine status;
  for (std::size_t round = 1; count_open() > 0; ++round) {
    for (const RoundTaker& taker : takers) {
      if (now_seconds() + taker.last_round_seconds() > deadline) taker.close_measured();
      if (taker.count_open() == 0) continue;
      const std::string left = format_seconds(std::max(1.0, std::ceil(deadline - now_seconds())));
      status.update(fmt::format("[{}/{} decided, at most {} left] round {}", all - count_open(), all, left, round));
      taker.run_round();
    }
    // A verdict depends on how many cases are compared, which other programs reveal only in their first round.
    for (const RoundTaker& taker : takers) taker.close_decided();
  }
}

}  // namespace breakeven
