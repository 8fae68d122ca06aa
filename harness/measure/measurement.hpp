#pragma once

#include "harness/measure/runner.hpp"

namespace breakeven {

/// Takes one case from verification to its result, a turn at a time, so that the cases of a group can interleave.
class Measurement {
 public:
  Measurement(std::unique_ptr<Runner> runner, const Policy& policy) : runner_(std::move(runner)), policy_(policy) {}

  /// Returns the result once there is one.
  std::optional<Result> take_turn();

 private:
  bool is_enough(std::size_t repetitions) const;
  Result finish(const Check& check, double last_seconds);

  std::unique_ptr<Runner> runner_;
  Policy policy_;
  bool verified_ = false;
  double spent_ = 0;
  Result result_;
};

}  // namespace breakeven
