#include "harness/advise/search.hpp"

#include <cmath>
#include <numeric>
#include <set>

namespace breakeven {
namespace {

/// An interval this narrow is left as it is.
constexpr double narrow_enough = 1.5;

/// Scopes that are measured together, and what their trials have cost.
struct Ladder {
  Scopes scopes;
  /// The first size, as a multiple of the smallest.
  double start;
  double step;
  /// Of the time that is left when it starts.
  double share;
  std::map<double, double> seconds_by_size;
  /// The size from which the climb can go on, if there is one.
  std::optional<double> top;

  /// A trial costs its processes' start, and the rest grows with its size.
  double forecast(double size) const {
    if (seconds_by_size.empty()) return 0;
    if (const auto above = seconds_by_size.lower_bound(size); above != seconds_by_size.end()) return above->second;
    double start_up = INFINITY;
    for (const auto& entry : seconds_by_size) start_up = std::min(start_up, entry.second);
    const auto [largest, seconds] = *seconds_by_size.rbegin();
    // One trial cannot tell the two apart. Taking it all for the start would let any next size through.
    if (seconds_by_size.size() == 1) start_up = seconds / 2;
    return start_up + (seconds - start_up) * size / largest;
  }
};

class Search {
 public:
  Search(Testbed& testbed, double smallest, double deadline, Trials& trials)
      : testbed_(testbed), smallest_(smallest), deadline_(deadline), trials_(trials) {}

  void climb(Ladder& ladder) {
    const double end = testbed_.now() + ladder.share * (deadline_ - testbed_.now());
    measure_whole(ladder, smallest_ * ladder.start);
    if (fits(ladder, smallest_ * ladder.start)) step_up(ladder, smallest_ * ladder.start);
    climb_on(ladder, end);
    measure_whole(ladder, INFINITY);
  }

  /// Takes the largest steps that should be over by `end`.
  void climb_on(Ladder& ladder, double end) {
    const auto is_out_of_reach = [&](double size) {
      return size > testbed_.largest_size() || !fits(ladder, size, end);
    };
    while (ladder.top) {
      double step = ladder.step;
      while (step >= 2 && is_out_of_reach(*ladder.top * step)) step /= 2;
      if (step < 2) return;
      step_up(ladder, *ladder.top * step);
    }
  }

  /// One more trial for each setup that needs it. False if none does.
  bool narrow(Ladder& ladder) {
    bool has_measured = false;
    for (const Setup setup : setups) {
      const std::optional<double> size = contains(ladder.scopes, setup.scope) ? next_size(setup) : std::nullopt;
      if (!size || !fits(ladder, *size) || !asked_.emplace(setup.scope, *size).second) continue;
      measure(ladder, *size, {setup.scope});
      has_measured = true;
    }
    return has_measured;
  }

 private:
  bool fits(const Ladder& ladder, double size, double end = INFINITY) const {
    const double now = testbed_.now();
    return now + ladder.forecast(size) <= std::min(end, latest_end(ladder.scopes, now, deadline_));
  }

  void step_up(Ladder& ladder, double size) { ladder.top = measure(ladder, size, ladder.scopes); }

  /// The user's input as it is, if it is smaller than `limit`.
  void measure_whole(Ladder& ladder, double limit) {
    const std::optional<double> whole = testbed_.whole_size();
    if (whole && *whole < limit && !ladder.seconds_by_size.contains(*whole) && fits(ladder, *whole))
      measure(ladder, *whole, ladder.scopes);
  }

  /// Returns the size that the input really had, or nothing if no larger one can be had.
  std::optional<double> measure(Ladder& ladder, double size, const Scopes& scopes) {
    const double start = testbed_.now();
    std::optional<Trial> trial = testbed_.measure(size, scopes);
    if (!trial) return std::nullopt;
    if (trial->timings.empty()) return size;
    if (scopes == ladder.scopes) ladder.seconds_by_size[trial->size] = testbed_.now() - start - trial->aside_seconds;
    return trials_.emplace_back(std::move(*trial)).size;
  }

  /// Halves the widest gap within the interval, or goes below a ladder that started too high.
  std::optional<double> next_size(Setup setup) const {
    const std::vector<SizePoint> points = points_of(trials_, setup);
    if (points.empty()) return std::nullopt;
    const BreakEven found = find_break_even(points);
    if (found.size == points.front().size && found.size > 2 * smallest_)
      return std::max(smallest_, std::round(found.size / 8));
    if (found.kind != BreakEven::Kind::from) return std::nullopt;
    std::optional<double> size;
    double widest = narrow_enough;
    for (std::size_t i = 1; i < points.size(); ++i) {
      const double gap = points[i].size / points[i - 1].size;
      if (points[i - 1].size < found.low || points[i].size > found.high || gap <= widest) continue;
      widest = gap;
      size = std::round(std::sqrt(points[i].size * points[i - 1].size));
    }
    return size;
  }

  Testbed& testbed_;
  double smallest_;
  double deadline_;
  Trials& trials_;
  std::set<std::pair<Scope, double>> asked_;
};

}  // namespace

double latest_end(const Scopes& scopes, double now, double deadline) {
  // Many small files take as long to remove as to write.
  const bool writes_files = std::ranges::any_of(scopes, [](Scope scope) { return scope >= Scope::files; });
  return writes_files ? std::midpoint(now, deadline) : deadline;
}

Trials search_sizes(Testbed& testbed, const Scopes& scopes, double smallest, double deadline, double file_start,
                    std::optional<Focus> focus) {
  // Files must be written, and each fresh process waits for a CUDA context: these get fewer sizes.
  std::vector<Ladder> ladders{{{Scope::resident, Scope::end_to_end}, 1, 8, 0.45},
                              {{Scope::files, Scope::cold, Scope::command}, file_start, 32, 0.65}};
  for (Ladder& ladder : ladders)
    std::erase_if(ladder.scopes,
                  [&](Scope scope) { return !contains(scopes, scope) || (focus && scope == focus->scope); });
  if (focus && contains(scopes, focus->scope))
    ladders.insert(ladders.begin(), {{focus->scope}, focus->scope >= Scope::files ? file_start : 1, focus->step, 0.7});
  std::erase_if(ladders, [](const Ladder& ladder) { return ladder.scopes.empty(); });
  if (ladders.size() == 1) ladders.front().share = 0.75;

  Trials trials;
  Search search(testbed, smallest, deadline, trials);
  const auto narrow = [&](Ladder& ladder) {
    for (bool goes_on = true; goes_on;) goes_on = search.narrow(ladder);
  };
  for (Ladder& ladder : ladders) search.climb(ladder);
  std::ranges::for_each(ladders, narrow);
  // Time that the narrowing did not need goes to larger sizes, where the answer can still turn.
  for (Ladder& ladder : ladders) {
    search.climb_on(ladder, deadline);
    narrow(ladder);
  }
  return trials;
}

}  // namespace breakeven
