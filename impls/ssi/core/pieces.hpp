#pragma once

#include <cstdint>

#include "harness/runtime/backend.hpp"

/// How the tuned kernels cut a sparse row into pieces, each of which one warp multiplies.
namespace breakeven::ssi::tuned {

/// The most entries that a piece has.
inline constexpr std::uint32_t piece_entries = 128;

/// A warp loads this many dense rows before it uses the first, and pads a piece to a multiple of it.
inline constexpr std::uint32_t rows_in_flight = 4;

BREAKEVEN_HOST_DEVICE inline std::uint32_t piece_count(std::uint32_t entries) {
  return (entries + piece_entries - 1) / piece_entries;
}

/// Calls `put(first, entries)` for the `count` pieces of a row of `size` entries. Each takes an equal share of what is
/// left, rounded up so that only the last needs padding: 130 entries become 68 and 62.
template <class Put>
BREAKEVEN_HOST_DEVICE void cut_row(std::uint64_t first, std::uint32_t size, std::uint32_t count, Put put) {
  for (; count > 0; --count) {
    const std::uint32_t share = (size + rows_in_flight * count - 1) / (rows_in_flight * count) * rows_in_flight;
    const std::uint32_t taken = size < share ? size : share;
    put(first, taken);
    first += taken;
    size -= taken;
  }
}

}  // namespace breakeven::ssi::tuned
