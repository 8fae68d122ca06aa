#include "harness/gate/trends.hpp"

#include <cmath>
#include <span>

#include "harness/gate/findings.hpp"
#include "harness/measure/command.hpp"
#include "harness/stats/median.hpp"

namespace breakeven {
namespace {

/// Steps of half the threshold are reported, so that two of them are seen to add up.
constexpr double least_change_share = 0.5;

/// Steps between neighbours this many times the usual one are no noise.
constexpr double clear_steps = 6;

/// A rise that is too young to be a level.
double young_rise(const std::vector<double>& level, double threshold) {
  const std::size_t recent = shortest_stretch - 1;
  if (level.size() < shortest_stretch + recent) return 0;
  const std::vector<double> settled(level.begin(), level.end() - recent);
  return level.back() > (1 + threshold) * std::ranges::max(settled) ? level.back() / median_of(settled) : 0;
}

/// A rise that has lasted, but that a stray run on either side keeps from passing the t-test of a short history.
double masked_rise(const std::vector<double>& level, double threshold) {
  if (level.size() < fewest_for_change_points) return 0;
  double best = level.back();
  std::vector<double> steps;
  for (std::size_t i = 1; i < level.size(); ++i) {
    steps.push_back(std::abs(std::log(level[i] / level[i - 1])));
    if (i + 1 >= shortest_stretch)
      best = std::min(best, std::ranges::max(std::span(level).subspan(i + 1 - shortest_stretch, shortest_stretch)));
  }
  const double lately = std::min(level.back(), median_of({level.end() - (2 * shortest_stretch - 1), level.end()}));
  return std::log(lately / best) > std::max(std::log1p(threshold), clear_steps * median_of(steps)) ? level.back() / best
                                                                                                   : 0;
}

void find_changes(Trend& trend, const ProjectPolicy& policy) {
  if (!trend.anchor.empty()) {
    std::vector<double> anchor_seconds;
    anchor_seconds.reserve(trend.points.size());
    for (const Trend::Point& point : trend.points) anchor_seconds.push_back(point.seconds / point.value);
    const double usual = median_of(anchor_seconds);
    for (Trend::Point& point : trend.points) point.value *= usual;
  }
  std::vector<double> values;
  values.reserve(trend.points.size());
  for (const Trend::Point& point : trend.points) values.push_back(point.value);

  trend.threshold = policy.threshold_for(trend.id);
  for (const ChangePoint& point : find_change_points(values, least_change_share * trend.threshold)) {
    Trend::Change& change = trend.changes.emplace_back(Trend::Change{point});
    const double ratio = point.after / point.before;
    if (ratio > 1 && policy.acceptance_for(trend.id)) {
      const auto acceptance = policy.after(trend.points[point.index - 1].entry->commit).acceptance_for(trend.id);
      if (acceptance && ratio <= 1 + acceptance->up_to) change.accepted = acceptance->reason;
    }
    if (change.accepted.empty()) trend.drift = std::max(1.0, trend.drift * ratio);
  }
  if (!trend.current) return;
  if (!trend.changes.empty())
    values.erase(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(trend.changes.back().point.index));
  trend.unconfirmed = std::max(young_rise(values, trend.threshold), masked_rise(values, trend.threshold));
}

bool is_bad(const HistoryCase& c) { return c.status == "wrong" || c.status == "failed" || c.status == "vanished"; }

/// The last run of a machine that lists a case.
struct Sighting {
  const HistoryEntry* entry = nullptr;
  const HistoryCase* c = nullptr;
  bool is_latest = false;
  /// Whether it has ever had a time, or should have had one.
  bool is_expected = false;

  /// Empty if all is well. A removal excuses only a case that no longer runs.
  std::string breakage(const std::string& removal) const {
    if (!is_expected || (is_latest && c->seconds > 0)) return "";
    if (is_latest && is_bad(*c) && c->status != "vanished") return c->status;
    return removal.empty() ? "vanished" : "";
  }
};

}  // namespace

int Trends::exit_code() const {
  if (!broken.empty()) return exit_code::case_failed;
  if (std::ranges::any_of(trends, &Trend::has_regressed)) return exit_code::regression;
  if (!disturbed.empty()) return exit_code_when_undecided(undecided);
  if (std::ranges::none_of(trends, &Trend::current)) return exit_code::case_failed;
  const bool any_judged =
      std::ranges::any_of(trends, [](const Trend& trend) { return trend.current && trend.is_long_enough(); });
  const bool any_rising = std::ranges::any_of(trends, [](const Trend& trend) { return trend.unconfirmed > 0; });
  return any_judged && !any_rising ? exit_code::done : exit_code_when_undecided(undecided);
}

Trends find_trends(const std::vector<HistoryEntry>& entries, const ProjectPolicy& policy, const Names& patterns) {
  std::map<std::string, const HistoryEntry*> latest;
  for (const HistoryEntry& entry : entries) latest[entry.machine] = &entry;

  Trends all{.undecided = policy.undecided};
  std::map<Names, std::size_t> place_of;
  std::map<Names, Sighting> last_seen;
  std::map<Names, bool> has_latest_point;
  for (const HistoryEntry& entry : entries) {
    const bool is_latest = entry.is_same_version(*latest[entry.machine]);
    for (const auto& [recorded_id, c] : entry.cases) {
      const std::string renamed = policy.renamed(recorded_id).to;
      const std::string& id = entry.cases.contains(renamed) ? recorded_id : renamed;
      if (!patterns.empty() && !matches_any(patterns, id)) continue;
      // A later run of the same commit can clear a case.
      Sighting& seen = last_seen[{entry.machine, id}];
      seen = {&entry, &c, is_latest, seen.is_expected || c.seconds > 0 || is_bad(c)};
      if (c.seconds == 0) continue;
      const std::string anchor = c.ratio > 0 ? entry.anchor : "";
      const Names key{entry.machine, id, c.data, anchor};
      const bool gives_point = !c.disturbed || !anchor.empty();
      if (is_latest) has_latest_point[{entry.machine, id}] |= gives_point;
      if (!gives_point) {
        // The trend goes on, so that a busy machine cannot hide a regression that is known already.
        if (place_of.contains(key)) all.trends[place_of[key]].current = is_latest;
        continue;
      }
      const auto [place, is_new] = place_of.emplace(key, all.trends.size());
      if (is_new) all.trends.push_back({entry.machine, id, anchor});
      Trend& trend = all.trends[place->second];
      trend.points.push_back({&entry, c.seconds, anchor.empty() ? c.fastest : c.ratio, c.ratio});
      trend.current = is_latest;
    }
  }
  for (const auto& [key, has_point] : has_latest_point) {
    if (!has_point) all.disturbed.push_back(key[1]);
  }
  for (const auto& [key, seen] : last_seen) {
    const std::string status = seen.breakage(policy.removal_of(key[1]));
    if (!status.empty()) all.broken.push_back({seen.is_latest ? seen.entry : latest[key[0]], key[1], status});
  }
  for (Trend& trend : all.trends) {
    if (!trend.current) trend.removal = policy.removal_of(trend.id);
    find_changes(trend, policy);
  }
  std::ranges::stable_sort(all.trends, {}, [](const Trend& trend) { return std::tie(trend.machine, trend.id); });
  return all;
}

}  // namespace breakeven
