#pragma once

#include "harness/measure/timing/result.hpp"

namespace breakeven {

/// Joins the results that several fresh workers gave for one case.
class PooledResult {
 public:
  /// Appends a worker's samples, and numbers its processes after those that are there.
  void add(Result result);

  std::size_t count() const { return results_.size(); }
  const std::vector<Result>& each() const { return results_; }

  /// Returns true if a worker's result had no time. That result then stands for all.
  bool spoilt() const { return !results_.empty() && results_.back().samples.empty(); }

  /// Returns all samples, and the median of each phase and each counter. At least one result must have been added.
  Result joined() const;

 private:
  std::vector<Result> results_;
};

}  // namespace breakeven
