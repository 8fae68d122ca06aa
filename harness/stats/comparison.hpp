#pragma once

#include <array>
#include <string_view>
#include <vector>

/// Whether one case has become slower. docs/tracking.md explains the rules.
namespace breakeven {

/// The chance that any case of an unchanged program is called slower.
inline constexpr double false_alarm_rate = 0.01;

/// Seconds, by process and repetition.
using Processes = std::vector<std::vector<double>>;
/// The same, by run.
using Runs = std::vector<Processes>;

enum class Speed { faster, same, slower, undecided };

/// What the rank test took as independent.
enum class Unit { pair, run, process, repetition };
inline constexpr std::array<std::string_view, 4> unit_names{"pairs", "runs", "processes", "repetitions"};

struct Comparison {
  Speed speed;
  /// New time over base time, and its 95% interval.
  double ratio;
  double low;
  double high;
  /// False if the units are too few for 95%: the interval is then the range of what was seen.
  bool confident;
  /// One-sided, in the ratio's direction, and the level that it had to reach.
  double p_value;
  double level;
  Unit unit;
  std::size_t base_units;
  std::size_t new_units;
  /// The factor that was allowed for differences between runs. It widens the interval and shifts the test.
  double allowance = 1;
  /// True if the change's size decided in place of the test: for pairs that were too few, or by the fastest
  /// repetitions.
  bool gross = false;
  /// For runs with too few processes for the test: how many each side needs. Otherwise zero.
  std::size_t processes_needed = 0;
};

/// The median of the processes' medians.
double typical_seconds(const Runs& runs);
double fastest_seconds(const Runs& runs);

/// For processes that ran in pairs and took turns. `threshold` is a share such as 0.05, and `cases` says how many are
/// being compared. The false alarm rate holds however often this is asked while pairs come in.
Comparison compare_pairs(const Processes& base, const Processes& candidate, double threshold, std::size_t cases);

/// For runs that were made apart. The repetitions of a process share its luck, so too few processes decide nothing.
/// `other_ratios` are those of the other cases, which show how far the machine drifted.
Comparison compare_runs(const Runs& base, const Runs& candidate, double threshold,
                        const std::vector<double>& other_ratios);

}  // namespace breakeven
