#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <memory>
#include <span>

namespace breakeven::recode {

/// Returns whether a sample of a few thousand references scatters over the map, so that caches would not help. In
/// skewed and clustered columns, a quarter or more of the references hit a 32-byte sector of the map that an earlier
/// one hit.
inline bool is_scattered(std::span<const std::uint32_t> sample) {
  constexpr int slot_bits = 17;
  constexpr std::uint32_t entries_a_sector = 8;
  const auto seen = std::make_unique<std::bitset<std::size_t{1} << slot_bits>>();
  std::size_t repeats = 0;
  for (const std::uint32_t reference : sample) {
    const std::uint32_t sector = reference / entries_a_sector;
    const std::uint32_t slot = (sector * 0x9e3779b1U) >> (32 - slot_bits);
    repeats += static_cast<std::size_t>((*seen)[slot]);
    (*seen)[slot] = true;
  }
  return 4 * repeats < sample.size();
}

/// Returns whether every range of 2^`shift` entries of the map gets less than a hundredth of the sample.
inline bool is_even(std::span<const std::uint32_t> sample, int shift) {
  std::array<std::size_t, 512> hits{};
  for (const std::uint32_t reference : sample) ++hits[(reference >> shift) % hits.size()];
  return std::ranges::max(hits) < sample.size() / 100;
}

}  // namespace breakeven::recode
