#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace breakeven {

/// Returns the XXH3-64 hash as 16 hexadecimal digits. It finds accidents, and is no defence against forgery.
std::string checksum(std::span<const std::byte> bytes);
std::string checksum(std::string_view text);

/// Returns the checksum of the hashes of 16 MiB pieces, which are taken on all threads. It differs from checksum(), and
/// does not depend on the number of threads.
std::string parallel_checksum(std::span<const std::byte> bytes);

}  // namespace breakeven
