#pragma once

#include "harness/measure/timing/runner.hpp"

namespace breakeven {

/// Takes one case from verification to its result, a turn at a time, so that the cases of a group can interleave.
class Measurement {
 public:
  Measurement(std::unique_ptr<Runner> runner, const Policy& policy) : runner_(std::move(runner)), policy_(policy) {}

  /// Returns the result once there is one. Samples that turn out disturbed are dropped and taken again, for as long as
  /// the policy has attempts left.
  std::optional<Result> take_turn();

  /// For what is measured after the result is there.
  Runner& runner() { return *runner_; }

  /// The first attempt is number 1.
  std::size_t attempt() const { return attempt_; }

 private:
  void record(const Turn& turn);
  bool is_enough(std::size_t repetitions) const;
  Result finish(const Check& check, double last_seconds);

  std::unique_ptr<Runner> runner_;
  Policy policy_;
  bool verified_ = false;
  std::size_t attempt_ = 1;
  /// A result numbers its processes from 0, whatever earlier attempts have used.
  int first_process_ = 0;
  double spent_ = 0;
  Result result_;
};

}  // namespace breakeven
