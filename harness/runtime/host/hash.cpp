#include "harness/runtime/hash.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <vector>

#include "harness/runtime/parallel.hpp"

namespace breakeven {

std::string checksum(std::span<const std::byte> bytes) {
  return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

std::string checksum(std::string_view text) { return checksum(std::as_bytes(std::span(text))); }

std::string parallel_checksum(std::span<const std::byte> bytes) {
  constexpr std::size_t piece = std::size_t{16} << 20;
  std::vector<XXH64_hash_t> pieces(divide_up(bytes.size(), piece));
  parallel_for(bytes.size(), piece, [&](std::size_t first, std::size_t count) {
    pieces[first / piece] = XXH3_64bits(&bytes[first], count);
  });
  return checksum(std::as_bytes(std::span(pieces)));
}

}  // namespace breakeven
