#pragma once

#include <array>

#include "harness/measure/workload.hpp"
#include "harness/stats/break_even.hpp"

/// What `advise` has measured.
namespace breakeven {

/// A scope with its kind of host memory. The answer has a line for each.
struct Setup {
  Scope scope;
  bool is_pageable = false;

  static Setup of(const Case& c) { return {c.scope, c.is_pageable()}; }
  std::string name() const;
  bool operator==(const Setup&) const = default;
};
inline constexpr std::array<Setup, 6> setups{{{Scope::resident},
                                              {Scope::end_to_end},
                                              {Scope::end_to_end, true},
                                              {Scope::files},
                                              {Scope::cold},
                                              {Scope::command}}};

struct Timing {
  /// For an estimate, the reference run's nearest case.
  std::string case_id;
  Backend backend;
  Setup setup;
  MedianEstimate seconds;
  Work work;
  int threads = 1;
  bool is_disturbed = false;
  /// The main memory that the work needs, without what the harness holds to check it.
  double host_bytes = 0;
  bool reads_as_given = false;
};

/// Cases of one input, measured in turns.
struct Trial {
  /// In the unit of the workload's size axis.
  double size = 0;
  /// The input was repeated to reach that size.
  bool is_repeated = false;
  std::vector<Timing> timings;
  /// What its testbed spent meanwhile on something that the next trial will not need.
  double aside_seconds = 0;

  /// Null if there is none.
  const Timing* fastest(Setup setup, Backend backend) const;
  const Timing* fastest_cpu(Setup setup) const;
  /// True if other work disturbed any of the setup's cases, since that one might have been the fastest.
  bool is_disturbed(Setup setup) const;
};

using Trials = std::vector<Trial>;

/// The trials in which both sides have a time and neither was disturbed, by ascending size. Of two with one size, the
/// later counts.
std::vector<const Trial*> trials_of(const Trials& trials, Setup setup);
/// The sizes that were left out of those because they were disturbed, in ascending order.
std::vector<double> disturbed_sizes(const Trials& trials, Setup setup);
SizePoint point_of(const Trial& trial, Setup setup);
std::vector<SizePoint> points_of(const Trials& trials, Setup setup);

}  // namespace breakeven
