// SIMD tests on one vector of text. Highway includes this once for each instruction set.
#if defined(BREAKEVEN_SIMD_BYTES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BREAKEVEN_SIMD_BYTES_INL
#undef BREAKEVEN_SIMD_BYTES_INL
#else
#define BREAKEVEN_SIMD_BYTES_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace breakeven::simd_bytes::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D>
HWY_INLINE hn::Vec<D> load(D d, const char* bytes) {
  return hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(bytes));
}

/// Bit i of the result is lane i of the mask, which has at most 64.
template <class D>
HWY_INLINE std::uint64_t bits_of(D d, hn::Mask<D> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

/// Sixteen bytes, repeated for each part of the widest vector. GCC would otherwise spread them again at each use.
struct alignas(64) Table {
  constexpr Table() = default;
  constexpr Table(std::initializer_list<std::uint8_t> first) {
    for (std::size_t i = 0; i < first.size(); ++i) set(i, first.begin()[i]);
  }
  constexpr void set(std::size_t index, std::uint8_t byte) {
    for (; index < bytes.size(); index += 16) bytes[index] = byte;
  }

  std::array<std::uint8_t, 64> bytes{};
};

/// Replaces each index, which must be below 16, with its entry of the table.
template <class D>
HWY_INLINE hn::Vec<D> look_up(D d, const Table& table, hn::Vec<D> indices) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(d, table.bytes[hn::GetLane(indices)]);
#else
  return hn::TableLookupBytes(hn::Load(d, table.bytes.data()), indices);
#endif
}

template <class D>
HWY_INLINE hn::Vec<D> low_halves(D d, hn::Vec<D> bytes) {
  return hn::And(bytes, hn::Set(d, 15));
}

/// Nonzero for each byte that cannot follow the three before it in UTF-8. This is the
/// method of Keiser and Lemire, "Validating UTF-8 in less than one instruction per byte": each half of the byte before,
/// and the high half of the byte itself, looks up the flaws that it could be part of. A flaw needs all three.
template <class D>
HWY_INLINE hn::Vec<D> utf8_flaws(D d, const char* at) {
  constexpr std::uint8_t cut_short = 1;        // a lead, and then no continuation
  constexpr std::uint8_t stray = 2;            // ASCII, and then a continuation
  constexpr std::uint8_t overlong_2 = 4;       // C0 or C1
  constexpr std::uint8_t overlong_3 = 8;       // E0, and then 80 to 9F
  constexpr std::uint8_t surrogate = 16;       // ED, and then A0 to BF
  constexpr std::uint8_t too_large = 32;       // F4 to FF, and then 90 to BF
  constexpr std::uint8_t bad_4 = 64;           // F0 or F5 to FF, and then 80 to 8F
  constexpr std::uint8_t continues_on = 0x80;  // two continuations, which is right only in a longer character
  constexpr std::uint8_t any = cut_short | stray | continues_on;
  constexpr std::uint8_t past_f4 = any | too_large | bad_4;
  constexpr std::uint8_t continuation = stray | overlong_2 | continues_on;
  // clang-format off
  static constexpr Table by_high_before{
      stray, stray, stray, stray, stray, stray, stray, stray,
      continues_on, continues_on, continues_on, continues_on,
      cut_short | overlong_2, cut_short, cut_short | overlong_3 | surrogate, cut_short | too_large | bad_4};
  static constexpr Table by_low_before{
      any | overlong_2 | overlong_3 | bad_4, any | overlong_2, any, any,
      any | too_large, past_f4, past_f4, past_f4, past_f4, past_f4, past_f4, past_f4,
      past_f4, past_f4 | surrogate, past_f4, past_f4};
  static constexpr Table by_high{
      cut_short, cut_short, cut_short, cut_short, cut_short, cut_short, cut_short, cut_short,
      continuation | overlong_3 | bad_4, continuation | overlong_3 | too_large,
      continuation | surrogate | too_large, continuation | surrogate | too_large,
      cut_short, cut_short, cut_short, cut_short};
  // clang-format on
  const auto bytes = load(d, at);
  const auto before = load(d, at - 1);
  const auto two_before = load(d, at - 2);
  const auto pair_flaws = hn::And(
      hn::And(look_up(d, by_high_before, hn::ShiftRight<4>(before)), look_up(d, by_low_before, low_halves(d, before))),
      look_up(d, by_high, hn::ShiftRight<4>(bytes)));

  // The top bit survives these subtractions only in the lead of a character of which this is the third or fourth byte:
  // e2 - 60 = 82 keeps it, and c3 - 60 = 63 loses it.
  const auto is_third = hn::SaturatedSub(two_before, hn::Set(d, 0xe0 - 0x80));
  const auto is_fourth = hn::SaturatedSub(load(d, at - 3), hn::Set(d, 0xf0 - 0x80));
  const auto must_continue_on = hn::And(hn::Or(is_third, is_fourth), hn::Set(d, continues_on));
  return hn::Xor(pair_flaws, must_continue_on);
}

}  // namespace breakeven::simd_bytes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
