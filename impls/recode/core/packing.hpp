#pragma once

#include "impls/recode/column.hpp"

namespace breakeven::recode {

/// Reads packed references one by one, and touches no word before it is needed. If the width is a constant, an unrolled
/// loop over next() compiles to fixed shifts.
class BitReader {
 public:
  BREAKEVEN_HOST_DEVICE BitReader(const std::uint32_t* words, int bits) : words_(words), bits_(bits) {}

  BREAKEVEN_HOST_DEVICE std::uint32_t next() {
    std::uint32_t value = held_;
    if (count_ < bits_) {
      const std::uint32_t word = *words_++;
      const int taken = bits_ - count_;
      value |= word << count_;
      held_ = taken == 32 ? 0 : word >> taken;
      count_ = 32 - taken;
    } else {
      held_ >>= bits_;
      count_ -= bits_;
    }
    return value & largest_value(bits_);
  }

 private:
  const std::uint32_t* words_;
  int bits_;
  std::uint32_t held_ = 0;  ///< the bits of the last word that are still unread, moved to the bottom
  int count_ = 0;           ///< how many those are
};

/// Packs values one by one, as BitReader reads them. They must fit the width.
class BitWriter {
 public:
  BREAKEVEN_HOST_DEVICE BitWriter(std::uint32_t* words, int bits) : words_(words), bits_(bits) {}

  BREAKEVEN_HOST_DEVICE void put(std::uint32_t value) {
    held_ |= value << count_;
    count_ += bits_;
    if (count_ < 32) return;
    *words_++ = held_;
    count_ -= 32;
    held_ = count_ == 0 ? 0 : value >> (bits_ - count_);
  }

  /// Writes the last, partly filled word.
  BREAKEVEN_HOST_DEVICE void finish() {
    if (count_ > 0) *words_ = held_;
  }

 private:
  std::uint32_t* words_;
  int bits_;
  std::uint32_t held_ = 0;
  int count_ = 0;
};

/// Returns one reference of a column. It is slow, as it reads the reference's group from its start.
inline std::uint32_t reference_at(Source column, std::size_t position) {
  BitReader reader(column.from(position - position % group_size).words, column.bits);
  for (std::size_t skip = position % group_size; skip > 0; --skip) reader.next();
  return reader.next();
}

}  // namespace breakeven::recode
