#pragma once

#include <cstdint>

#include "harness/runtime/backend.hpp"

/// The masks that the tuned kernels compute. The examples write the first byte, or lane 0, on the left.
namespace breakeven::segment {

/// Sets one of the top four bits for each of four bytes that starts a character. The other bits mean nothing.
BREAKEVEN_HOST_DEVICE inline std::uint32_t flag_character_starts(std::uint32_t four) {
  // Only a continuation byte is 10xxxxxx. For "a中", the bytes are 61 E4 B8 AD, and these high bits are 1100.
  const std::uint32_t high_bits = (~four | four << 1) & 0x80808080;
  // The product adds four shifted copies, which take the bits 7, 15, 23 and 31 to 28, 29, 30 and 31.
  constexpr std::uint32_t four_shifts = 1 << 21 | 1 << 14 | 1 << 7 | 1;
  return high_bits * four_shifts;
}

/// Returns a bit for each lane whose character is in a run that also takes the next character. `alphanumerics` are the
/// letters and digits that no word holds. `links` are the characters after which a run would go on, if one held them.
/// `carried` is 1 if a run from the round before takes lane 0.
BREAKEVEN_HOST_DEVICE inline std::uint32_t links_in_runs(std::uint32_t alphanumerics, std::uint32_t links,
                                                         std::uint32_t carried) {
  // For "1.5 .5", the alphanumerics are 101001 and the links are 110010.
  const std::uint32_t followers = (alphanumerics & links) << 1;       // 010000
  const std::uint32_t in_runs = alphanumerics | followers | carried;  // 111001
  return in_runs & links;                                             // 110000
}

}  // namespace breakeven::segment
