#pragma once

#include "harness/advise/trial.hpp"
#include "harness/measure/ceilings.hpp"

namespace breakeven {

/// One of the five signs, from the recoding study, that a GPU will pay.
struct Criterion {
  std::string name;
  std::string question;
  /// Empty if what it needs was not measured or was disturbed. It then has no value and no finding.
  std::optional<bool> is_met;
  double value = 0;
  double size = 0;
  std::string finding;
  bool is_disturbed = false;
};

struct Hardware {
  double free_gpu_bytes;
  Ceilings ceilings;
};

/// Judges each at the largest size that has the times it needs. If those are disturbed, a smaller size does not stand
/// in, since threads and transfers pay less there.
std::vector<Criterion> judge_criteria(const Trials& trials, const Hardware& hardware);

}  // namespace breakeven
