#include "harness/advise/forecast.hpp"

#include <cmath>

namespace breakeven {
namespace {

/// Two timings of one side, and where the job's size lies: 0 at the first, 1 at the second, and more beyond it.
struct Stretch {
  Timing from;
  Timing to;
  double place;

  /// What grows with the input does not shrink beyond it, whatever the noise says.
  double amount(double at_from, double at_to) const {
    return place <= 1 ? std::lerp(at_from, at_to, place) : at_to + (place - 1) * std::max(0.0, at_to - at_from);
  }

  MedianEstimate seconds() const {
    const MedianEstimate& a = from.seconds;
    const MedianEstimate& b = to.seconds;
    if (place <= 1) return {amount(a.median, b.median), amount(a.low, b.low), amount(a.high, b.high)};
    const double least_rise = std::max(0.0, b.low - a.high);
    const double most_rise = std::max(b.high - a.low, b.high - b.low);
    // Where the fixed costs hide the rise, the medians may even fall. The middle of what is possible then stands in.
    const double rise = least_rise > 0 ? b.median - a.median : most_rise / 2;
    return {b.median + (place - 1) * rise, b.low + (place - 1) * least_rise, b.high + (place - 1) * most_rise};
  }

  Timing timing(double growth) const {
    Timing timing = to;
    timing.host_bytes = amount(from.host_bytes, to.host_bytes);
    Work& work = timing.work;
    work.items =
        static_cast<std::uint64_t>(amount(static_cast<double>(from.work.items), static_cast<double>(work.items)));
    work.bytes = static_cast<std::uint64_t>(static_cast<double>(work.bytes) * growth);
    Traffic& moved = work.traffic;
    for (double* bytes : {&moved.host_read, &moved.host_write, &moved.file_read, &moved.file_write, &moved.file_sync})
      *bytes *= growth;
    return timing;
  }
};

const Timing& timing_of(const Trial* trial, Setup setup, Backend side) {
  return side == Backend::cuda ? *trial->fastest(setup, side) : *trial->fastest_cpu(setup);
}

}  // namespace

bool has_outgrown_start(const std::vector<const Trial*>& trials, Setup setup, Backend side) {
  const auto seconds = [&](const Trial* trial) { return timing_of(trial, setup, side).seconds.median; };
  return seconds(trials.back()) >= 2 * seconds(trials.front());
}

bool can_forecast(const std::vector<const Trial*>& trials, double size) {
  return size <= trials.back()->size || trials.back()->size >= 2 * trials.front()->size;
}

Trial forecast(const std::vector<const Trial*>& trials, Setup setup, double size, const Growth& growth) {
  auto to = std::ranges::lower_bound(trials, size, {}, &Trial::size);
  const bool is_beyond = to == trials.end();
  if (is_beyond) --to;
  auto from = to == trials.begin() ? to : std::prev(to);
  while (is_beyond && from != trials.begin() && (*from)->size > (*to)->size / 4) --from;

  Trial job{.size = size};
  for (const Backend side : {Backend::omp, Backend::cuda}) {
    const auto stretch_by = [&](const Growth& rule) {
      const auto at = [&](double each) { return rule ? rule(side, each) : each; };
      const double place = from == to ? 1 : (at(size) - at((*from)->size)) / (at((*to)->size) - at((*from)->size));
      return Stretch{timing_of(*from, setup, side), timing_of(*to, setup, side), place};
    };
    job.timings.push_back(stretch_by({}).timing(size / (*to)->size));
    job.timings.back().seconds = stretch_by(growth).seconds();
  }
  return job;
}

void level_off_training(Trial& job, const Trial& level) {
  for (double MedianEstimate::*bound : {&MedianEstimate::median, &MedianEstimate::low, &MedianEstimate::high}) {
    const auto rise = [&](std::size_t side) {
      return job.timings[side].seconds.*bound - level.timings[side].seconds.*bound;
    };
    const double reading = std::min(rise(0), rise(1));
    for (const std::size_t side : {0, 1})
      job.timings[side].seconds.*bound = level.timings[side].seconds.*bound + reading;
  }
}

double extrapolation_doubt(double reach, double factor) {
  return std::pow(factor, std::max(0.0, std::log(reach) / std::log(16)));
}

MedianEstimate ReadingTimes::extra() const {
  return {std::max(0.0, given.median - plain.median), std::max(0.0, given.low - plain.high),
          std::max(0.0, given.high - plain.low)};
}

MedianEstimate ReadingTimes::apply(const MedianEstimate& seconds, double samples) const {
  // A saving is taken as a share, since the noise in a difference could add up to more than the whole time.
  const auto share = [](double part, double whole) { return std::min(1.0, part / whole); };
  const MedianEstimate more = extra();
  return {seconds.median * share(given.median, plain.median) + samples * more.median,
          seconds.low * share(given.low, plain.high) + samples * more.low,
          seconds.high * share(given.high, plain.low) + samples * more.high};
}

}  // namespace breakeven
