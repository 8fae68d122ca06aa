// Moves the chosen 32-bit lanes of a vector to its front. Highway includes this once for each instruction set.
#if defined(BREAKEVEN_SIMD_COMPRESS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BREAKEVEN_SIMD_COMPRESS_INL
#undef BREAKEVEN_SIMD_COMPRESS_INL
#else
#define BREAKEVEN_SIMD_COMPRESS_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace breakeven::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<std::uint32_t, 16>;
using Words = hn::Vec<Tag>;

// The tables of Highway 1.0's Compress are not static, so on AVX2 GCC copies 1 KiB to the stack for every call.
#if HWY_TARGET == HWY_AVX2
alignas(64) inline constexpr auto chosen_lanes = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (std::size_t bits = 0; bits < table.size(); ++bits) {
    std::size_t count = 0;
    for (std::uint8_t lane = 0; lane < 8; ++lane) {
      if ((bits >> lane & 1) != 0) table[bits][count++] = lane;
    }
  }
  return table;
}();

/// Bits past the last lane are ignored.
HWY_INLINE Words compress(Words words, std::uint64_t bits) {
  const auto lanes = hn::LoadU(hn::Rebind<std::uint8_t, Tag>(), chosen_lanes[bits & 0xff].data());
  return hn::TableLookupLanes(words, hn::IndicesFromVec(Tag(), hn::PromoteTo(Tag(), lanes)));
}

HWY_INLINE Words compress(Words words, hn::Mask<Tag> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(Tag(), mask, reinterpret_cast<std::uint8_t*>(&bits));
  return compress(words, bits);
}
#else
HWY_INLINE Words compress(Words words, std::uint64_t bits) {
  return hn::CompressBits(words, reinterpret_cast<const std::uint8_t*>(&bits));
}

HWY_INLINE Words compress(Words words, hn::Mask<Tag> mask) { return hn::Compress(words, mask); }
#endif

}  // namespace breakeven::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
