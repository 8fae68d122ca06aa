#include <algorithm>
#include <cstring>

#include "datasets/io/unicode.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "datasets/io/survey.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include "harness/runtime/host/simd_bytes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace breakeven::datasets::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using simd_bytes::HWY_NAMESPACE::load;
using simd_bytes::HWY_NAMESPACE::utf8_flaws;

constexpr std::size_t widest_vector = 64;
constexpr hn::CappedTag<std::uint8_t, widest_vector> tag;
using Bytes = hn::Vec<decltype(tag)>;

/// Zero in each lane whose byte is `wanted`.
HWY_INLINE Bytes off(const char* at, std::uint8_t wanted) { return hn::Xor(load(tag, at), hn::Set(tag, wanted)); }

HWY_INLINE bool any_zero(Bytes bytes) { return !hn::AllFalse(tag, hn::Eq(bytes, hn::Zero(tag))); }

struct Sightings {
  /// `ignored` is 0xff in the lanes that do not count, and zero in the others.
  HWY_INLINE void add(const char* at, Bytes ignored) {
    const Bytes off_mark =
        hn::Or(hn::Or(off(at - 3, '\n'), off(at - 2, 0xef)), hn::Or(off(at - 1, 0xbb), off(at, 0xbf)));
    flaws = hn::Or(flaws, hn::AndNot(ignored, utf8_flaws(tag, at)));
    least = hn::Min(least, hn::Or(ignored, load(tag, at)));
    least_off_return = hn::Min(least_off_return, hn::Or(ignored, off(at, '\r')));
    least_off_mark = hn::Min(least_off_mark, hn::Or(ignored, off_mark));
    line_feeds += hn::CountTrue(tag, hn::Eq(hn::Or(ignored, off(at, '\n')), hn::Zero(tag)));
  }

  /// For at most a vector of bytes at either end of the text, where a load would reach outside it.
  HWY_INLINE void add_copy(std::string_view text, std::size_t first, std::size_t end) {
    std::array<char, Survey::bytes_behind + widest_vector> copy{};
    const std::size_t behind = std::min(first, Survey::bytes_behind);
    text.copy(copy.data() + Survey::bytes_behind - behind, behind + end - first, first - behind);
    std::array<char, widest_vector> ignored{};
    std::fill(ignored.begin() + (end - first), ignored.end(), '\xff');
    add(copy.data() + Survey::bytes_behind, load(tag, ignored.data()));
  }

  Bytes flaws;
  Bytes least;
  Bytes least_off_return;
  Bytes least_off_mark;
  std::size_t line_feeds;
};

Survey survey_from(std::string_view text, std::size_t at) {
  const std::size_t lanes = hn::Lanes(tag);
  const Bytes ones = hn::Set(tag, 1);
  Sightings seen{hn::Zero(tag), ones, ones, ones, 0};
  for (; at < std::min(Survey::bytes_behind, text.size()); at += lanes)
    seen.add_copy(text, at, std::min(at + lanes, text.size()));
  for (; at + lanes <= text.size(); at += lanes) seen.add(&text[at], hn::Zero(tag));
  if (at < text.size()) seen.add_copy(text, at, text.size());
  return {.has_flaw = !hn::AllTrue(tag, hn::Eq(seen.flaws, hn::Zero(tag))),
          .has_zero = any_zero(seen.least),
          .has_return = any_zero(seen.least_off_return),
          .has_mark = any_zero(seen.least_off_mark),
          .line_feeds = seen.line_feeds};
}

}  // namespace breakeven::datasets::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace breakeven::datasets {

HWY_EXPORT(survey_from);

Survey survey(std::string_view text, std::size_t first) { return HWY_DYNAMIC_DISPATCH(survey_from)(text, first); }

}  // namespace breakeven::datasets
#endif
