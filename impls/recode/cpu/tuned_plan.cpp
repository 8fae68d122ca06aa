// How the tuned CPU loop goes about one call.
#include <algorithm>
#include <array>
#include <limits>

#include "harness/runtime/system.hpp"
#include "impls/recode/core/backends.hpp"

namespace breakeven::recode {
namespace {

// A map of up to half a usual L1 gains nothing from a 16-bit copy, and the values of one with more than 2^16 entries
// rarely fit. The column must also be long enough to repay the copying.
constexpr std::size_t least_entries_to_narrow = std::size_t{1} << 13;
constexpr std::size_t most_entries_to_narrow = std::size_t{1} << 16;
constexpr std::size_t references_an_entry_to_narrow = 32;
// A shorter column does not repay timing the gathers.
constexpr std::size_t least_references_to_time = std::size_t{1} << 16;
// A server's last-level cache is shared with other tenants, so no more of it than this can be counted on.
constexpr std::size_t most_dependable_cache_bytes = std::size_t{32} << 20;

/// Gathers beat single loads on most Intel cores, and lose on AMD's and under some microcode, so they are timed.
/// Beside streaming stores they can be seven times as slow on a core where they otherwise keep up.
bool gathers_are_faster(bool bypass_cache) {
  const std::array<std::uint32_t, 64> map{};
  alignas(64) std::array<std::uint32_t, 2048> column{};
  alignas(64) std::array<std::uint32_t, column.size()> output{};
  std::array<double, 2> best{};
  best.fill(std::numeric_limits<double>::infinity());
  constexpr int trials = 32;
  for (int trial = 0; trial < trials; ++trial) {
    const double start = now_seconds();
    simd_loop({column.data(), column.size()}, {output.data(), output.size()}, map,
              {.bypass_cache = bypass_cache, .gather = trial % 2 == 1});
    best.at(trial % 2) = std::min(best.at(trial % 2), now_seconds() - start);
  }
  return best[1] <= best[0];
}

bool wants_gathers(Source source, bool bypass_cache) {
  if (source.size < least_references_to_time) return true;
  if (bypass_cache) {
    static const bool faster = gathers_are_faster(true);
    return faster;
  }
  static const bool faster = gathers_are_faster(false);
  return faster;
}

bool wants_narrow_map(Source source, Map map) {
  return map.size() >= least_entries_to_narrow && map.size() <= most_entries_to_narrow &&
         source.size >= references_an_entry_to_narrow * map.size();
}

std::vector<std::uint16_t> narrow_if_possible(Map map) {
  std::vector<std::uint16_t> narrow(map.size() + 1);
  std::uint32_t all_bits = 0;
  for (std::size_t i = 0; i < map.size(); ++i) {
    all_bits |= map[i];
    narrow[i] = static_cast<std::uint16_t>(map[i]);
  }
  if (all_bits > largest_value(16)) narrow.clear();
  return narrow;
}

bool resolve(Switch choice, bool automatic) { return choice == Switch::automatic ? automatic : choice == Switch::on; }

}  // namespace

SimdPlan plan_simd(Source source, Destination destination, Map map, const Options& options) {
  const std::size_t cache = last_level_cache_bytes();
  const std::size_t keepable = std::min(cache / 2, most_dependable_cache_bytes);
  SimdPlan plan{
      .prefetch_map = resolve(options.prefetch, map.size_bytes() > cache / 2),
      .bypass_cache =
          source.words != destination.words && source.bytes().size() + destination.bytes().size() > keepable,
  };
  plan.gather = resolve(options.gather, wants_gathers(source, plan.bypass_cache));
  // A gather's offset in bytes must fit 31 bits.
  if (resolve(options.narrow, wants_narrow_map(source, map)) && map.size() <= std::size_t{1} << 30) {
    plan.narrow_map = narrow_if_possible(map);
  }
  return plan;
}

}  // namespace breakeven::recode
