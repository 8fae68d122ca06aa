#pragma once

#include <cstdint>

#include "harness/runtime/backend.hpp"

namespace breakeven {

/// SplitMix64 addressed by position: the same numbers on any machine, in any order and on any number of threads.
class CounterRandom {
 public:
  BREAKEVEN_HOST_DEVICE explicit constexpr CounterRandom(std::uint64_t seed) : seed_(seed) {}

  /// Returns the 64 random bits at `position` of this seed's sequence.
  BREAKEVEN_HOST_DEVICE constexpr std::uint64_t operator()(std::uint64_t position) const {
    std::uint64_t x = seed_ + (position + 1) * 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  /// Returns the number at `position`, scaled to be uniform in [0, bound).
  BREAKEVEN_HOST_DEVICE constexpr std::uint64_t below(std::uint64_t bound, std::uint64_t position) const {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>((*this)(position)) * bound) >> 64);
  }

  /// Returns an independent sequence, for another use of the same seed.
  BREAKEVEN_HOST_DEVICE constexpr CounterRandom fork(std::uint64_t use) const { return CounterRandom((*this)(~use)); }

 private:
  std::uint64_t seed_;
};

}  // namespace breakeven
