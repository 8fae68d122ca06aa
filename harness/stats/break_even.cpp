#include "harness/stats/break_even.hpp"

#include <algorithm>
#include <array>
#include <iterator>

namespace breakeven {
namespace {

bool leads(const MedianEstimate& one, const MedianEstimate& other) {
  return one.high < other.low && one.median * least_lead < other.median;
}

/// Each side's time is close to a fixed cost plus a rate, so their difference is taken as straight in between.
double crossing(const SizePoint& lost, const SizePoint& won) {
  const double behind = lost.gpu.median - lost.cpu.median;
  const double ahead = won.cpu.median - won.gpu.median;
  return lost.size + (won.size - lost.size) * behind / (behind + ahead);
}

}  // namespace

bool SizePoint::gpu_leads() const { return leads(gpu, cpu); }
bool SizePoint::cpu_leads() const { return leads(cpu, gpu); }

const char* name_of(BreakEven::Kind kind) {
  return std::array{"never", "from", "always", "sometimes"}.at(static_cast<std::size_t>(kind));
}

BreakEven find_break_even(const std::vector<SizePoint>& points) {
  using enum BreakEven::Kind;
  const auto last_where = [&](auto predicate) { return std::find_if(points.rbegin(), points.rend(), predicate); };
  const auto last_lead = last_where([](const SizePoint& point) { return point.gpu_leads(); });
  if (last_lead == points.rend()) return {never};
  if (last_lead != points.rbegin()) {
    return {
        .kind = sometimes, .low = std::ranges::find_if(points, &SizePoint::gpu_leads)->size, .high = last_lead->size};
  }
  const auto lost = last_where([](const SizePoint& point) { return point.gpu_speed_up() <= 1; });
  if (lost == points.rend() && points.front().gpu_leads()) return {always, points.front().size};
  const auto clearly_lost = last_where([](const SizePoint& point) { return point.cpu_leads(); });
  return {from, lost == points.rend() ? points.front().size : crossing(*lost, *std::prev(lost)),
          clearly_lost == points.rend() ? 0 : clearly_lost->size,
          std::prev(last_where([](const SizePoint& point) { return !point.gpu_leads(); }))->size};
}

}  // namespace breakeven
