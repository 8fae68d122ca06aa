#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "harness/runtime/backend.hpp"

namespace breakeven::recode {

/// This many references fill a whole number of 32-bit words at any width.
inline constexpr int group_size = 32;

/// Returns the number of 32-bit words that hold `references` references of `bits` bits each.
BREAKEVEN_HOST_DEVICE constexpr std::size_t packed_words(std::size_t references, int bits) {
  return (references * static_cast<std::size_t>(bits) + 31) / 32;
}

/// Returns the largest value that fits 1 to 32 bits.
BREAKEVEN_HOST_DEVICE constexpr std::uint32_t largest_value(int bits) { return ~std::uint32_t{0} >> (32 - bits); }

/// A view of `size` references of 1 to 32 bits each, in memory that the caller owns. Reference i takes the bits from `i
/// * bits` on, counted from the lowest bit of the first word: at three bits, 5, 0, 7, 2 is 0b010'111'000'101. Spare
/// bits of the last word are ignored on input and zeroed on output.
template <class Word>
struct Column {
  Word* words = nullptr;
  std::size_t size = 0;
  int bits = 32;

  BREAKEVEN_HOST_DEVICE std::size_t word_count() const { return packed_words(size, bits); }
  auto bytes() const { return std::as_bytes(std::span(words, word_count())); }

  /// Returns a view of `count` references. `first` must start a word, as any multiple of group_size does.
  Column slice(std::size_t first, std::size_t count) const { return {words + packed_words(first, bits), count, bits}; }
  /// Returns the slice from `first` to the end.
  Column from(std::size_t first) const { return slice(first, size - first); }

  /// Returns a view of the same size and width at another address.
  Column at(void* address) const { return {static_cast<Word*>(address), size, bits}; }
};

using Source = Column<const std::uint32_t>;
using Destination = Column<std::uint32_t>;

/// Holds each old reference's new one.
using Map = std::span<const std::uint32_t>;

}  // namespace breakeven::recode
