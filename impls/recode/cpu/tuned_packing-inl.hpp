// Bit packing on SIMD vectors. Highway includes this once for each instruction set, hence the toggling guard.
#if defined(BREAKEVEN_RECODE_SIMD_PACKING) == defined(HWY_TARGET_TOGGLE)
#ifdef BREAKEVEN_RECODE_SIMD_PACKING
#undef BREAKEVEN_RECODE_SIMD_PACKING
#else
#define BREAKEVEN_RECODE_SIMD_PACKING
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "impls/recode/column.hpp"

HWY_BEFORE_NAMESPACE();
namespace breakeven::recode::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t line_words = 16;
constexpr hn::CappedTag<std::uint32_t, line_words> tag;

/// The references that are unpacked at once. Even at one bit each they fill whole cache lines, and they are still whole
/// groups after the Packer has merged neighbours.
constexpr std::size_t block_size = 1024;

/// How far past a block's words the unpacker reads and the packer reads and writes.
constexpr std::size_t slack_words = 2 * line_words;

#if HWY_TARGET != HWY_SCALAR

/// Unpacks references to 32 bits. Each lane picks the two words that its reference may span, and shifts them together.
/// At 12 bits, reference 2 starts at bit 24, so it is word 0 >> 24 | word 1 << 8, masked to 12 bits.
class Unpacker {
 public:
  explicit Unpacker(int bits) : bits_(bits) {
    for (std::size_t i = 0; i < group_size; ++i) {
      const std::size_t vector_start = i - i % hn::Lanes(tag);
      word_[i] = static_cast<std::int32_t>(i * bits / 32 - vector_start * bits / 32);
      shift_[i] = i * bits % 32;
    }
  }

  void unpack_block(const std::uint32_t* words, std::uint32_t* values) const {
    const auto mask = hn::Set(tag, largest_value(bits_));
    for (std::size_t i = 0; i < group_size; i += hn::Lanes(tag)) {
      const auto pick = hn::SetTableIndices(tag, &word_[i]);
      const auto right = hn::LoadU(tag, &shift_[i]);
      const auto left = hn::Sub(hn::Set(tag, 31), right);
      const std::uint32_t* from = words + i * bits_ / 32;
      for (std::size_t group = 0; group < block_size; group += group_size, from += bits_) {
        const auto low = hn::TableLookupLanes(hn::LoadU(tag, from), pick);
        const auto high = hn::TableLookupLanes(hn::LoadU(tag, from + 1), pick);
        // The shift left is done in two steps, as one of 32 bits is undefined.
        const auto value = hn::Or(hn::Shr(low, right), hn::Shl(hn::ShiftLeft<1>(high), left));
        hn::Store(hn::And(value, mask), tag, values + group + i);
      }
    }
  }

 private:
  int bits_;
  std::array<std::int32_t, group_size> word_{};
  std::array<std::uint32_t, group_size> shift_{};
};

/// Packs 32-bit values to a narrower width. It first merges neighbours until they are wider than 16 bits, so that at
/// most three reach into any word: 5 bits become 10 and then 20. Each lane then picks the three of one word and shifts
/// them together. At 20 bits, word 1 is value 1 >> 12 | value 2 << 8 | value 3 << 28. A step makes only half a vector
/// of words, so that all their values lie within one vector.
class Packer {
 public:
  explicit Packer(int bits) : bits_(bits), merged_bits_(bits) {
    while (merged_bits_ <= 16) merged_bits_ *= 2;
    const std::size_t step = hn::Lanes(tag) / 2;
    for (std::size_t word = 0; word < static_cast<std::size_t>(merged_bits_); ++word) {
      const std::size_t step_start = word - word % step;
      const std::size_t slot = step_start + word;
      const std::size_t value = 32 * word / merged_bits_;
      const std::size_t skipped = 32 * word - value * merged_bits_;
      value_[slot] = static_cast<std::int32_t>(value - 32 * step_start / merged_bits_);
      first_right_[slot] = skipped;
      // These shifts are one short, as a shift by 32 is undefined. gather_words() shifts by the one first.
      second_left_[slot] = merged_bits_ - skipped - 1;
      third_left_[slot] = std::min<std::size_t>(2 * static_cast<std::size_t>(merged_bits_) - skipped, 32) - 1;
    }
  }

  /// Overwrites `values`, and returns where the packed words are: in `values` or in `spare`.
  const std::uint32_t* pack_block(std::uint32_t* values, std::uint32_t* spare) const {
    const std::size_t lanes = hn::Lanes(tag);
    std::size_t count = block_size;
    for (int bits = bits_; bits < merged_bits_; bits *= 2, count /= 2) {
      for (std::size_t i = 0; i < count; i += 2 * lanes) {
        const auto low = hn::Load(tag, values + i);
        const auto high = hn::Load(tag, values + i + lanes);
        const auto odd = hn::ShiftLeftSame(hn::ConcatOdd(tag, high, low), bits);
        hn::Store(hn::Or(hn::ConcatEven(tag, high, low), odd), tag, values + i / 2);
      }
    }
    if (merged_bits_ == 32) return values;

    const auto width = static_cast<std::size_t>(merged_bits_);
    std::array<std::size_t, group_size> first_value{};
    for (std::size_t word = 0; word < width; word += lanes / 2) first_value[word] = 32 * word / width;
    std::uint32_t* to = spare;
    for (std::size_t group = 0; group < count; group += group_size, to += width) {
      for (std::size_t word = 0; word < width; word += lanes / 2) {
        hn::StoreU(gather_words(values + group + first_value[word], 2 * word), tag, to + word);
      }
    }
    return spare;
  }

 private:
  HWY_INLINE hn::Vec<decltype(tag)> gather_words(const std::uint32_t* from, std::size_t slot) const {
    const auto pick = hn::SetTableIndices(tag, &value_[slot]);
    const auto first = hn::TableLookupLanes(hn::LoadU(tag, from), pick);
    const auto second = hn::ShiftLeft<1>(hn::TableLookupLanes(hn::LoadU(tag, from + 1), pick));
    const auto third = hn::ShiftLeft<1>(hn::TableLookupLanes(hn::LoadU(tag, from + 2), pick));
    return hn::Or(hn::Shr(first, hn::LoadU(tag, &first_right_[slot])),
                  hn::Or(hn::Shl(second, hn::LoadU(tag, &second_left_[slot])),
                         hn::Shl(third, hn::LoadU(tag, &third_left_[slot]))));
  }

  static constexpr std::size_t slots = std::size_t{2} * group_size;
  int bits_;
  int merged_bits_;
  std::array<std::int32_t, slots> value_{};
  std::array<std::uint32_t, slots> first_right_{};
  std::array<std::uint32_t, slots> second_left_{};
  std::array<std::uint32_t, slots> third_left_{};
};

#endif

}  // namespace breakeven::recode::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
