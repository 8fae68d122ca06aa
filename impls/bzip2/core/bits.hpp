#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "harness/runtime/backend.hpp"

namespace breakeven::bzip2 {

/// Compressed bytes, in host or GPU memory. Places in them are counted in bits, from the top of each byte.
struct Window {
  const std::uint8_t* bytes = nullptr;
  std::size_t size = 0;

  BREAKEVEN_HOST_DEVICE std::uint64_t bits() const { return std::uint64_t{size} * 8; }
};

/// Reads numbers of up to 32 bits from any bit on. Past the window's end it reads zeros, so a caller checks only once
/// that it has not gone too far.
class BitReader {
 public:
  BitReader() = default;
  BREAKEVEN_HOST_DEVICE BitReader(Window window, std::uint64_t bit) : window_(window) {
    // A GPU loads only aligned words, so the first may start before the window.
    const auto first = static_cast<std::int64_t>(bit / 8);
    const auto misalignment = static_cast<int>((reinterpret_cast<std::uintptr_t>(window.bytes) + first) % 4);
    const int skipped = misalignment * 8 + static_cast<int>(bit % 8);
    const std::int64_t at = first - misalignment;
    held_ = (std::uint64_t{word_at(at)} << 32 | word_at(at + 4)) << skipped;
    count_ = 64 - skipped;
    ahead_at_ = at + 8;
    ahead_ = word_at(ahead_at_);
  }

  /// The next 32 bits, which stay unread.
  BREAKEVEN_HOST_DEVICE std::uint32_t peek() const { return static_cast<std::uint32_t>(held_ >> 32); }

  BREAKEVEN_HOST_DEVICE void skip(int bits) {
    held_ <<= bits;
    count_ -= bits;
    if (count_ >= 32) return;
    held_ |= std::uint64_t{ahead_} << (32 - count_);
    count_ += 32;
    ahead_at_ += 4;
    ahead_ = word_at(ahead_at_);
  }

  /// `bits` is from 1 to 32.
  BREAKEVEN_HOST_DEVICE std::uint32_t read(int bits) {
    const std::uint32_t value = peek() >> (32 - bits);
    skip(bits);
    return value;
  }

  BREAKEVEN_HOST_DEVICE std::uint64_t position() const { return static_cast<std::uint64_t>(ahead_at_ * 8 - count_); }
  BREAKEVEN_HOST_DEVICE bool is_past_end() const { return position() > window_.bits(); }

 private:
  BREAKEVEN_HOST_DEVICE std::uint32_t word_at(std::int64_t at) const {
    const auto size = static_cast<std::int64_t>(window_.size);
    std::uint32_t word = 0;
    if (at >= 0 && at + 4 <= size) {
#ifdef __CUDA_ARCH__
      return __byte_perm(__ldg(reinterpret_cast<const std::uint32_t*>(window_.bytes + at)), 0, 0x0123);
#else
      std::memcpy(&word, window_.bytes + at, sizeof word);
      return __builtin_bswap32(word);
#endif
    }
    for (std::int64_t i = at; i < at + 4; ++i) word = word << 8 | (i >= 0 && i < size ? window_.bytes[i] : 0U);
    return word;
  }

  Window window_;
  /// The unread bits, from the top. There are always at least 32.
  std::uint64_t held_ = 0;
  int count_ = 0;
  /// The word after those, which is loaded early to hide the wait for it.
  std::uint32_t ahead_ = 0;
  std::int64_t ahead_at_ = 0;
};

}  // namespace breakeven::bzip2
