#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace breakeven {

/// XXH3-64 as 16 hexadecimal digits.
std::string checksum(std::span<const std::byte> bytes);
std::string checksum(std::string_view text);

/// The checksum of the checksums of 16 MiB pieces, taken on all threads.
std::string parallel_checksum(std::span<const std::byte> bytes);

}  // namespace breakeven
