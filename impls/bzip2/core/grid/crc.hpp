#pragma once

#include <cstdint>

#include "harness/runtime/backend.hpp"

namespace breakeven::bzip2::grid {

/// bzip2's CRC is the remainder of the text as a polynomial, with its first 32 bits and the result inverted. So the
/// remainders of its pieces can be added up, once each is multiplied by x to the power of the bits behind it.
struct CrcTables {
  static constexpr std::uint32_t polynomial = 0x04c11db7;

  constexpr CrcTables() {
    for (std::uint32_t byte = 0; byte < 256; ++byte) of_byte[byte] = product(byte << 24, 1 << 8);
    std::uint32_t factor = 1 << 8;
    for (auto& level : shifts) {
      level[0] = 1;
      for (unsigned i = 1; i < 512; ++i) level[i] = product(level[i - 1], factor);
      factor = product(level[511], factor);
    }
  }

  BREAKEVEN_HOST_DEVICE static constexpr std::uint32_t product(std::uint32_t a, std::uint32_t b) {
    std::uint32_t sum = 0;
    for (int bit = 31; bit >= 0; --bit) sum = (sum << 1) ^ (sum >> 31) * polynomial ^ (b >> bit & 1) * a;
    return sum;
  }

  BREAKEVEN_HOST_DEVICE std::uint32_t with_byte(std::uint32_t crc, std::uint8_t byte) const {
    return crc << 8 ^ of_byte[crc >> 24 ^ byte];
  }

  /// The remainder after `bytes` more zeros, which are fewer than 2^27.
  BREAKEVEN_HOST_DEVICE std::uint32_t shifted(std::uint32_t crc, std::uint32_t bytes) const {
    for (unsigned level = 0; level < 3; ++level, bytes /= 512) crc = product(crc, shifts[level][bytes % 512]);
    return crc;
  }

  std::uint32_t of_byte[256]{};
  /// The factor for each digit, to the base 512, of a number of bytes.
  std::uint32_t shifts[3][512]{};
};

}  // namespace breakeven::bzip2::grid
