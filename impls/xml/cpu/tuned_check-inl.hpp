// The SIMD tests of the full check, each on one vector of text. Highway includes this once for each instruction set.
#if defined(BREAKEVEN_XML_CHECK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BREAKEVEN_XML_CHECK_INL
#undef BREAKEVEN_XML_CHECK_INL
#else
#define BREAKEVEN_XML_CHECK_INL
#endif

#include <hwy/highway.h>

#include "impls/xml/cpu/tuned_search-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace breakeven::xml::HWY_NAMESPACE {

/// Nonzero for each control character other than tab, LF and CR.
template <class D>
HWY_INLINE hn::Vec<D> control_flaws(D d, hn::Vec<D> bytes) {
  // A byte is flawed if it is below its entry, and all bytes from 14 on share one entry. So 01 gives 20 - 01 = 1f, a
  // tab gives 00 - 09, which saturates to 0, and so does 20 - 41 for a letter.
  static constexpr Table least{' ', ' ', ' ', ' ', ' ', ' ', ' ', ' ', ' ', 0, 0, ' ', ' ', 0, ' '};
  return hn::SaturatedSub(look_up(d, least, hn::Min(bytes, hn::Set(d, 14))), bytes);
}

/// Nonzero for each byte that cannot follow the three before it in UTF-8, or that ends U+FFFE or U+FFFF.
template <class D>
HWY_INLINE hn::Vec<D> character_flaws(D d, const char* at) {
  // Those two are EF BF BE and EF BF BF.
  const auto off_noncharacter =
      hn::Or3(hn::Xor(load(d, at - 2), hn::Set(d, 0xef)), hn::Xor(load(d, at - 1), hn::Set(d, 0xbf)),
              hn::SaturatedSub(hn::Set(d, 0xbe), load(d, at)));
  return hn::Or(utf8_flaws(d, at), hn::SaturatedSub(hn::Set(d, 1), off_noncharacter));
}

/// Zero for each `]` that has a `>` two bytes on, as the first of `]]>` does.
template <class D>
HWY_INLINE hn::Vec<D> off_cdata_closer(D d, const char* at) {
  return hn::Or(hn::Xor(load(d, at), hn::Set(d, ']')), hn::Xor(load(d, at + 2), hn::Set(d, '>')));
}

inline constexpr std::size_t longest_predefined = sizeof("quot;") - 1;

/// For each place after a `&`: the byte that each predefined reference has there, or zero past its end. A reference's
/// index is the low half of its first two letters' XOR, which differs for all five: 'l' ^ 't' is 0x18, so "lt;" has 8.
inline constexpr auto predefined_bytes = [] {
  std::array<Table, longest_predefined> tables{};
  for (const std::string_view name : {"lt;", "gt;", "amp;", "quot;", "apos;"}) {
    for (std::size_t place = 0; place < name.size(); ++place) tables[place].set((name[0] ^ name[1]) & 15, name[place]);
  }
  return tables;
}();

/// Each `&` that starts none of the five predefined references. Zero bytes after it may pass for one, but those are
/// flaws in themselves.
template <class D>
HWY_INLINE hn::Mask<D> other_references(D d, const char* at) {
  const auto index = low_halves(d, hn::Xor(load(d, at + 1), load(d, at + 2)));
  const auto due = [&](std::size_t place) HWY_ATTR { return look_up(d, predefined_bytes[place], index); };
  const auto differs = [&](std::size_t place) HWY_ATTR { return hn::Xor(load(d, at + 1 + place), due(place)); };
  // All five have three bytes. Past the end of a short one, the minimum with its zero hides any difference.
  const auto differences =
      hn::Or3(hn::Or3(differs(0), differs(1), differs(2)), hn::Min(differs(3), due(3)), hn::Min(differs(4), due(4)));
  return hn::And(is(d, at, '&'), hn::Ne(differences, hn::Zero(d)));
}

inline constexpr std::size_t name_window = 16;

/// How many bytes from `name` on are ASCII characters of a name. It reads up to `name_window` bytes beyond those.
HWY_INLINE std::size_t ascii_name_size(const char* name) {
  // Each row of ASCII has a bit: 1 for "-.", 2 for the digits and ":", 4 for "A" to "O" and "a" to "o", 8 for "P" to
  // "Z" and "_", and 16 for "p" to "z". A column has the bits of the rows in which it is part of a name.
  //   '_' = 5f   row 01000 & column 01100 = 01000   part of a name
  //   '[' = 5b   row 01000 & column 00100 = 00000   not
  static constexpr Table rows{0, 0, 1, 2, 4, 8, 4, 16};
  static constexpr Table columns{26, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 4, 4, 5, 5, 12};
  const hn::CappedTag<std::uint8_t, name_window> d;
  for (std::size_t size = 0;; size += hn::Lanes(d)) {
    const auto bytes = load(d, name + size);
    const auto shared = hn::And(look_up(d, rows, hn::ShiftRight<4>(bytes)), look_up(d, columns, low_halves(d, bytes)));
    const std::intptr_t other = hn::FindFirstTrue(d, hn::Eq(shared, hn::Zero(d)));
    if (HWY_LIKELY(other >= 0)) return size + other;
  }
}

}  // namespace breakeven::xml::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
