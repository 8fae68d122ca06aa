#include "impls/tfidf/cpu/tuned_similar_scan.hpp"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "impls/tfidf/cpu/tuned_similar_scan.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace breakeven::tfidf::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

WantedSums zero_unwanted(std::span<float> sums, const std::uint8_t* shares, float factor, float least,
                         std::size_t first) {
  constexpr hn::CappedTag<float, 16> floats;
  constexpr hn::RebindToSigned<decltype(floats)> integers;
  constexpr hn::Rebind<std::uint8_t, decltype(floats)> bytes;
  const auto bounds_at = [&, factors = hn::Set(floats, factor)](std::size_t at) HWY_ATTR {
    const auto share = hn::ConvertTo(floats, hn::PromoteTo(integers, hn::LoadU(bytes, shares + at)));
    return hn::MulAdd(share, factors, hn::Load(floats, &sums[at]));
  };
  for (const auto floor = hn::Set(floats, least); first < sums.size(); first += sums_a_step) {
    auto largest = bounds_at(first);
    for (std::size_t i = hn::Lanes(floats); i < sums_a_step; i += hn::Lanes(floats))
      largest = hn::Max(largest, bounds_at(first + i));
    if (HWY_LIKELY(hn::AllTrue(floats, hn::Lt(largest, floor)))) {
      for (std::size_t i = 0; i < sums_a_step; i += hn::Lanes(floats))
        hn::Store(hn::Zero(floats), floats, &sums[first + i]);
      continue;
    }
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < sums_a_step; i += hn::Lanes(floats)) {
      const auto is_wanted = hn::Ge(bounds_at(first + i), floor);
      std::array<std::uint8_t, 8> mask{};
      hn::StoreMaskBits(floats, is_wanted, mask.data());
      bits |= std::uint64_t(mask[0] | mask[1] << 8) << i;
      hn::Store(hn::IfThenElseZero(is_wanted, hn::Load(floats, &sums[first + i])), floats, &sums[first + i]);
    }
    if (bits != 0) return {first, bits};
  }
  return {first, 0};
}

}  // namespace breakeven::tfidf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace breakeven::tfidf {

HWY_EXPORT(zero_unwanted);

WantedSums zero_unwanted_sums(std::span<float> sums, const std::uint8_t* shares, float factor, float least,
                              std::size_t first) {
  return HWY_DYNAMIC_DISPATCH(zero_unwanted)(sums, shares, factor, least, first);
}

}  // namespace breakeven::tfidf
#endif
