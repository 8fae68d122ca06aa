#include "datasets/generate/zipf.hpp"

#include <algorithm>
#include <cmath>

namespace breakeven::datasets {
namespace {

/// std::pow differs between C libraries in its last bit; square roots do not.
double portable_power(double base, double exponent) {
  double power = 1;
  for (; exponent >= 1; exponent -= 1) power *= base;
  for (int bit = 0; bit < 40 && exponent > 0; ++bit) {
    base = std::sqrt(base);
    exponent *= 2;
    if (exponent < 1) continue;
    power *= base;
    exponent -= 1;
  }
  return power;
}

}  // namespace

Zipf::Zipf(std::uint64_t size, double exponent, CounterRandom random)
    : pick_band_(random.fork(0)), pick_alias_(random.fork(1)), pick_rank_(random.fork(2)) {
  constexpr std::uint64_t always = std::uint64_t{1} << 32;
  std::vector<double> weights;
  double total = 0;
  for (std::uint64_t first = 0; first < size; first += bands_.back().size) {
    const std::uint64_t ranks = std::clamp<std::uint64_t>(first / 512, 1, size - first);
    bands_.push_back({first, ranks, always, bands_.size()});
    const double middle = static_cast<double>(2 * first + ranks + 1) / 2;
    total += weights.emplace_back(static_cast<double>(ranks) / portable_power(middle, exponent));
  }

  std::vector<std::size_t> light;
  std::vector<std::size_t> heavy;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    weights[i] *= static_cast<double>(weights.size()) / total;
    (weights[i] < 1 ? light : heavy).push_back(i);
  }
  while (!light.empty() && !heavy.empty()) {
    const std::size_t slot = light.back();
    const std::size_t donor = heavy.back();
    light.pop_back();
    bands_[slot].keep = static_cast<std::uint64_t>(weights[slot] * always);
    bands_[slot].alias = donor;
    weights[donor] -= 1 - weights[slot];
    if (weights[donor] >= 1) continue;
    heavy.pop_back();
    light.push_back(donor);
  }
}

}  // namespace breakeven::datasets
