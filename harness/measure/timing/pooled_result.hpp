#pragma once

#include "harness/measure/timing/result.hpp"

namespace breakeven {

/// Joins the results that several fresh workers gave for one case.
class PooledResult {
 public:
  /// Its samples follow the others, as those of further processes.
  void add(Result result);

  std::size_t count() const { return results_.size(); }

  /// True if one had no time. That one then stands for all.
  bool spoilt() const { return !results_.empty() && results_.back().samples.empty(); }

  /// All samples, and each phase's median. Expects one result or more.
  Result joined() const;

 private:
  std::vector<Result> results_;
};

}  // namespace breakeven
