#pragma once

#include <array>

#include "harness/measure/workload.hpp"
#include "harness/stats/break_even.hpp"

/// What `advise` has measured.
namespace breakeven {

/// One line of the answer.
struct Contest {
  Scope scope;
  bool is_pageable = false;

  static Contest of(const Case& c) { return {c.scope, c.is_pageable()}; }
  std::string name() const;
  bool operator==(const Contest&) const = default;
};
inline constexpr std::array<Contest, 5> contests{
    {{Scope::resident}, {Scope::end_to_end}, {Scope::end_to_end, true}, {Scope::files}, {Scope::cold}}};

struct Timing {
  /// For an estimate, the reference run's nearest case.
  std::string case_id;
  Backend backend;
  Contest contest;
  MedianEstimate seconds;
  Work work;
  int threads = 1;
  bool is_disturbed = false;
};

/// Cases of one input, measured in turns.
struct Trial {
  /// In the unit of the workload's size axis.
  double size = 0;
  /// The input was repeated to reach that size.
  bool is_repeated = false;
  std::vector<Timing> timings;

  /// Null if there is none.
  const Timing* fastest(Contest contest, Backend backend) const;
  const Timing* fastest_cpu(Contest contest) const;
  /// True if other work disturbed any of the contest's cases, since that one might have been the fastest.
  bool is_disturbed(Contest contest) const;
};

using Trials = std::vector<Trial>;

/// The trials in which both sides have a time and neither was disturbed, by ascending size. Of two with one size, the
/// later counts.
std::vector<const Trial*> trials_of(const Trials& trials, Contest contest);
/// The sizes that were left out of those because they were disturbed, in ascending order.
std::vector<double> disturbed_sizes(const Trials& trials, Contest contest);
Race race_of(const Trial& trial, Contest contest);
std::vector<Race> races_of(const Trials& trials, Contest contest);

}  // namespace breakeven
