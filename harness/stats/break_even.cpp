#include "harness/stats/break_even.hpp"

#include <algorithm>
#include <array>
#include <iterator>

namespace breakeven {
namespace {

constexpr double least_lead = 1.05;

bool leads(const MedianEstimate& one, const MedianEstimate& other) {
  return one.high < other.low && one.median * least_lead < other.median;
}

/// Each side's time is close to a fixed cost plus a rate, so their difference is taken as straight in between.
double crossing(const Race& lost, const Race& won) {
  const double behind = lost.gpu.median - lost.cpu.median;
  const double ahead = won.cpu.median - won.gpu.median;
  return lost.size + (won.size - lost.size) * behind / (behind + ahead);
}

}  // namespace

bool Race::gpu_leads() const { return leads(gpu, cpu); }
bool Race::cpu_leads() const { return leads(cpu, gpu); }

const char* name_of(BreakEven::Kind kind) {
  return std::array{"never", "from", "always", "sometimes"}.at(static_cast<std::size_t>(kind));
}

BreakEven find_break_even(const std::vector<Race>& races) {
  using enum BreakEven::Kind;
  const auto last_where = [&](auto predicate) { return std::find_if(races.rbegin(), races.rend(), predicate); };
  const auto last_lead = last_where([](const Race& race) { return race.gpu_leads(); });
  if (last_lead == races.rend()) return {never};
  if (last_lead != races.rbegin()) {
    return {.kind = sometimes, .low = std::ranges::find_if(races, &Race::gpu_leads)->size, .high = last_lead->size};
  }
  const auto lost = last_where([](const Race& race) { return race.gpu_speed_up() <= 1; });
  if (lost == races.rend() && races.front().gpu_leads()) return {always, races.front().size};
  const auto clearly_lost = last_where([](const Race& race) { return race.cpu_leads(); });
  return {from, lost == races.rend() ? races.front().size : crossing(*lost, *std::prev(lost)),
          clearly_lost == races.rend() ? 0 : clearly_lost->size,
          std::prev(last_where([](const Race& race) { return !race.gpu_leads(); }))->size};
}

}  // namespace breakeven
