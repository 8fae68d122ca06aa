#pragma once

#include <cstdint>
#include <span>

namespace breakeven::tfidf {

/// An array of sums is padded to a multiple of this many, and aligned to 64 bytes.
inline constexpr std::size_t sums_a_step = 64;

/// A step's first sum, and a bit for each of its sums that is wanted.
struct WantedSums {
  std::size_t first;
  std::uint64_t bits;
};

/// Zeroes the sums from `first` on, but for those where `sums[i] + factor * shares[i]` is at least `least`. It stops
/// after the first step that has such a sum. At the array's end, it returns no bits.
WantedSums zero_unwanted_sums(std::span<float> sums, const std::uint8_t* shares, float factor, float least,
                              std::size_t first);

}  // namespace breakeven::tfidf
