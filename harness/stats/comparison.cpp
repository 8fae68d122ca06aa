#include "harness/stats/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "harness/stats/median.hpp"
#include "harness/stats/rank_tests.hpp"

namespace breakeven {
namespace {

using Values = std::vector<double>;

// A change of this size in every pair is believed without the test. One process can be that unlucky, but not several.
constexpr double gross_ratio = 1.7;
constexpr std::size_t fewest_gross_pairs = 3;
constexpr double widest_allowance = 1.5;
// Fewer pairs than this cannot reach the false alarm rate, so none of it is spent on them.
constexpr double first_look = 10;
// Keeps the number of pairwise differences small.
constexpr std::size_t most_units = 1000;

Values logarithms(Values values) {
  for (double& value : values) value = std::log(value);
  return values;
}

Values moved(Values values, double factor, double offset) {
  for (double& value : values) value = factor * value + offset;
  return values;
}

Values thinned(Values values) {
  if (values.size() <= most_units) return values;
  std::sort(values.begin(), values.end());
  Values kept;
  for (std::size_t i = 0; i < most_units; ++i) kept.push_back(values[(2 * i + 1) * values.size() / (2 * most_units)]);
  return kept;
}

Values seconds_by(Unit unit, const Runs& runs) {
  Values values;
  for (const Processes& run : runs) {
    Values medians;
    for (const Values& process : run) {
      medians.push_back(median_of(process));
      if (unit == Unit::repetition) values.insert(values.end(), process.begin(), process.end());
    }
    if (unit == Unit::process) values.insert(values.end(), medians.begin(), medians.end());
    if (unit == Unit::run) values.push_back(median_of(medians));
  }
  return values;
}

/// The standard deviation of normal values that have the same median distance from the centre.
double spread_around(double centre, Values values) {
  for (double& value : values) value = std::abs(value - centre);
  return values.empty() ? 0 : 1.4826 * median_of(values);
}

/// Noise only adds time, so the fastest repetitions must agree.
bool is_gross(double ratio, const Runs& base, const Runs& candidate) {
  const double fastest = fastest_seconds(candidate) / fastest_seconds(base);
  return std::min(ratio, fastest) >= gross_ratio || std::max(ratio, fastest) <= 1 / gross_ratio;
}

/// A shared host can slow most repetitions of a whole run by half, which hides a doubling from the medians. It seldom
/// slows the fastest ones. `direction` is 1 for slower and -1 for faster.
bool fastest_moved_grossly(const Runs& base, const Runs& candidate, double direction, double level) {
  const auto fastest_by_process = [&](const Runs& runs) {
    Values values;
    for (const Processes& run : runs) {
      for (const Values& process : run) values.push_back(direction * std::log(std::ranges::min(process)));
    }
    return thinned(std::move(values));
  };
  return direction * std::log(fastest_seconds(candidate) / fastest_seconds(base)) >= std::log(gross_ratio) &&
         rank_sum_p(fastest_by_process(base), fastest_by_process(candidate)) <= level;
}

Comparison with_speed(Comparison result, double threshold) {
  const bool certain = result.p_value <= result.level || result.gross;
  const bool inside = result.confident && result.high <= 1 + threshold && result.low >= 1 / (1 + threshold);
  if (inside) {
    result.speed = Speed::same;
  } else if (certain && result.ratio > 1 + threshold) {
    result.speed = Speed::slower;
  } else {
    result.speed = certain && result.ratio < 1 ? Speed::faster : Speed::undecided;
  }
  return result;
}

}  // namespace

double typical_seconds(const Runs& runs) { return median_of(seconds_by(Unit::process, runs)); }

double fastest_seconds(const Runs& runs) { return std::ranges::min(seconds_by(Unit::repetition, runs)); }

Comparison compare_pairs(const Processes& base, const Processes& candidate, double threshold, std::size_t cases) {
  Values differences;
  Values all_turns;
  for (std::size_t pair = 0; pair < std::min(base.size(), candidate.size()); ++pair) {
    Values turns;
    for (std::size_t i = 0; i < std::min(base[pair].size(), candidate[pair].size()); ++i) {
      turns.push_back(std::log(candidate[pair][i] / base[pair][i]));
    }
    differences.push_back(median_of(turns));
    all_turns.insert(all_turns.end(), turns.begin(), turns.end());
  }
  const Shift shift = signed_rank_shift(differences);

  // These shares add up to 1 over all numbers of pairs from the first look on.
  const double pairs = std::max(first_look, static_cast<double>(differences.size()));
  const double level = false_alarm_rate / static_cast<double>(cases) * first_look / (pairs * (pairs + 1));
  const bool can_test = std::exp2(-static_cast<double>(differences.size())) <= level;
  const bool all_gross =
      differences.size() >= fewest_gross_pairs && (std::ranges::min(differences) >= std::log(gross_ratio) ||
                                                   std::ranges::max(differences) <= -std::log(gross_ratio));
  return with_speed({.ratio = std::exp(shift.estimate),
                     .low = std::exp(shift.confident ? shift.low : std::ranges::min(all_turns)),
                     .high = std::exp(shift.confident ? shift.high : std::ranges::max(all_turns)),
                     .confident = shift.confident,
                     .p_value = signed_rank_p(moved(differences, shift.estimate < 0 ? -1 : 1, 0)),
                     .level = level,
                     .unit = Unit::pair,
                     .base_units = differences.size(),
                     .new_units = differences.size(),
                     .gross = !can_test && all_gross && is_gross(std::exp(shift.estimate), {base}, {candidate})},
                    threshold);
}

Comparison compare_runs(const Runs& base, const Runs& candidate, double threshold, const Values& other_ratios) {
  const double level = false_alarm_rate / static_cast<double>(other_ratios.size() + 1);
  const auto suffice = [&](Unit unit) {
    return least_rank_sum_p(seconds_by(unit, base).size(), seconds_by(unit, candidate).size()) <= level;
  };
  const Unit unit = suffice(Unit::run) ? Unit::run : suffice(Unit::process) ? Unit::process : Unit::repetition;
  const Values before = logarithms(thinned(seconds_by(unit, base)));
  const Values after = logarithms(thinned(seconds_by(unit, candidate)));
  const Shift shift = rank_sum_shift(before, after);

  // What was not repeated cannot be averaged away. Runs may differ as much as their units do, or as the other cases
  // did.
  double allowance = 0;
  if (unit != Unit::run) {
    allowance = std::max({spread_around(median_of(before), before), spread_around(median_of(after), after),
                          2 * spread_around(0, logarithms(other_ratios))});
  }
  // With too few processes, the whole shift may be their luck.
  if (unit == Unit::repetition) allowance = std::max(allowance, std::abs(shift.estimate));
  allowance = std::min(allowance, std::log(widest_allowance));

  const double direction = shift.estimate < 0 ? -1 : 1;
  Comparison result{.ratio = std::exp(shift.estimate),
                    .low = std::exp(shift.low - allowance),
                    .high = std::exp(shift.high + allowance),
                    .confident = shift.confident,
                    .p_value = rank_sum_p(moved(before, direction, allowance), moved(after, direction, 0)),
                    .level = unit == Unit::repetition ? 0 : level,
                    .unit = unit,
                    .base_units = before.size(),
                    .new_units = after.size(),
                    .allowance = std::exp(allowance)};
  result.gross =
      unit == Unit::process && result.p_value > level && fastest_moved_grossly(base, candidate, direction, level);
  if (unit != Unit::repetition) return with_speed(result, threshold);
  result.speed = Speed::undecided;
  // No test is made, so the ratio is simply that of the two times which are shown beside it.
  result.ratio = typical_seconds(candidate) / typical_seconds(base);
  result.low = std::min(result.low, result.ratio);
  result.high = std::max(result.high, result.ratio);
  result.processes_needed = 1;
  while (least_rank_sum_p(result.processes_needed, result.processes_needed) > level) ++result.processes_needed;
  return result;
}

}  // namespace breakeven
