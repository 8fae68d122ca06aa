// SIMD searches in text. Highway includes this once for each instruction set.
#if defined(BREAKEVEN_XML_SEARCH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BREAKEVEN_XML_SEARCH_INL
#undef BREAKEVEN_XML_SEARCH_INL
#else
#define BREAKEVEN_XML_SEARCH_INL
#endif

#include <hwy/highway.h>

#include <bit>

#include "harness/runtime/host/simd_bytes-inl.hpp"
#include "harness/runtime/host/streaming.hpp"
#include "impls/xml/core/syntax/sections.hpp"
#include "impls/xml/core/syntax/tag.hpp"

HWY_BEFORE_NAMESPACE();
namespace breakeven::xml::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using namespace simd_bytes::HWY_NAMESPACE;

/// The bytes that one step within a tag looks at.
constexpr std::size_t window = 32;

template <class D>
HWY_INLINE hn::Mask<D> is(D d, const char* bytes, char wanted) {
  return hn::Eq(load(d, bytes), hn::Set(d, static_cast<std::uint8_t>(wanted)));
}

template <class D>
HWY_INLINE std::uint64_t bits_of(D d, hn::Mask<D> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

/// Bit i says whether byte i is the wanted one.
template <std::size_t size>
HWY_INLINE std::uint64_t equal_bits(const char* bytes, char wanted) {
  const hn::CappedTag<std::uint8_t, size> d;
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < size; i += hn::Lanes(d)) bits |= bits_of(d, is(d, bytes + i, wanted)) << i;
  return bits;
}

template <std::size_t size>
HWY_INLINE bool holds(const char* bytes, char wanted) {
  const hn::CappedTag<std::uint8_t, 64> d;
  auto found = is(d, bytes, wanted);
  for (std::size_t i = hn::Lanes(d); i < size; i += hn::Lanes(d)) found = hn::Or(found, is(d, bytes + i, wanted));
  return !hn::AllFalse(d, found);
}

/// A bit for each byte of a window for which ends_name holds.
HWY_INLINE std::uint32_t name_end_bits(const char* bytes) {
  const hn::CappedTag<std::uint8_t, window> d;
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < window; i += hn::Lanes(d)) {
    const auto text = load(d, bytes + i);
#if HWY_TARGET == HWY_SCALAR
    bits |= std::uint64_t{ends_name(hn::GetLane(text))} << i;
#else
    // Each half of a byte looks up an entry, and the byte ends a name if the two share a bit.
    //   '/' = 2f   high 001 & low 011 = 001   ends a name
    //   '-' = 2d   high 001 & low 110 = 000   does not
    //   '=' = 3d   high 010 & low 110 = 010   ends a name
    alignas(16) static constexpr std::uint8_t low_kinds[16] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 3, 6, 6, 3};
    alignas(16) static constexpr std::uint8_t high_kinds[16] = {7, 7, 1, 2};
    const auto low = hn::TableLookupBytes(hn::LoadDup128(d, low_kinds), hn::And(text, hn::Set(d, 15)));
    const auto high = hn::TableLookupBytes(hn::LoadDup128(d, high_kinds), hn::ShiftRight<4>(text));
    bits |= bits_of(d, hn::Ne(hn::And(low, high), hn::Zero(d))) << i;
#endif
  }
  return static_cast<std::uint32_t>(bits);
}

/// A bit for each quote and `<` among 64 bytes.
HWY_INLINE std::uint64_t value_end_bits(const char* bytes) {
  const hn::CappedTag<std::uint8_t, 64> d;
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < 64; i += hn::Lanes(d)) {
#if HWY_TARGET == HWY_SCALAR
    bits |= std::uint64_t{bytes[i] == '"' || bytes[i] == '\'' || bytes[i] == '<'} << i;
#else
    // A byte is compared with the entry for its low half, which only these three equal: 3c finds '<', and so does 6c.
    alignas(16) static constexpr std::uint8_t wanted[16] = {1, 0, '"', 0, 0, 0, 0, '\'', 0, 0, 0, 0, '<'};
    const auto text = load(d, bytes + i);
    bits |= bits_of(d, hn::Eq(text, hn::TableLookupBytes(hn::LoadDup128(d, wanted), hn::And(text, hn::Set(d, 15)))))
            << i;
#endif
  }
  return bits;
}

/// The size of a name, or zero if it does not end within two windows.
HWY_INLINE std::size_t short_name_size(const char* name) {
  if (const std::uint32_t bits = name_end_bits(name); HWY_LIKELY(bits != 0)) return std::countr_zero(bits);
  const std::uint32_t bits = name_end_bits(name + window);
  return bits == 0 ? 0 : window + std::countr_zero(bits);
}

HWY_INLINE std::uint32_t unequal_bits(const char* left, const char* right) {
  const hn::CappedTag<std::uint8_t, window> d;
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < window; i += hn::Lanes(d))
    bits |= bits_of(d, hn::Eq(load(d, left + i), load(d, right + i))) << i;
  return ~static_cast<std::uint32_t>(bits);
}

/// Compares `size` bytes, which must be fewer than two windows.
HWY_INLINE bool are_equal(const char* left, const char* right, std::size_t size) {
  if (static_cast<std::size_t>(std::countr_zero(unequal_bits(left, right))) >= size) return true;
  return size > window && unequal_bits(left, right) == 0 &&
         unequal_bits(left + size - window, right + size - window) == 0;
}

/// The first of either byte, or some other byte once a window starts past `limit`.
HWY_INLINE const char* find_either(const char* at, const char* limit, char one, char other) {
  const hn::CappedTag<std::uint8_t, window> d;
  for (;; at += window) {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < window; i += hn::Lanes(d))
      bits |= bits_of(d, hn::Or(is(d, at + i, one), is(d, at + i, other))) << i;
    if (HWY_LIKELY(bits != 0)) return at + std::countr_zero(bits);
    if (at > limit) return at;
  }
}

/// The Reader for tags of any shape.
struct WindowReader {
  using Index = ByteReader::Index;
  ByteReader plain;

  std::uint8_t byte(Index at) const { return plain.byte(at); }
  Index name_end(Index at) const { return plain.name_end(at); }

  Index value_end(Index at, std::uint8_t quote) const {
    const auto [text, size] = plain;
    if (at + 2 * window < size)
      at = find_either(text + at, text + size - 2 * window, static_cast<char>(quote), '<') - text;
    return plain.value_end(at, quote);
  }
};

HWY_NOINLINE inline std::size_t search_closer(std::string_view text, std::size_t at, std::size_t end, Inside inside) {
  const std::string_view closer = closer_of(inside);
  const std::size_t last = closer.size() - 1;
  for (; at < end && at + 64 + last <= text.size(); at += 64) {
    const char* bytes = &text[at];
    prefetch_stream_by_line(bytes);
    // Each load is shifted by a byte, so all three masks have a bit where the closer starts.
    //   text       a - b - - >
    //   '-' at 0   0 1 0 1 1 0
    //   '-' at 1   1 0 1 1 0 0
    //   '>' at 2   0 0 0 1 0 0
    const std::uint64_t bits =
        equal_bits<64>(bytes, closer[0]) & equal_bits<64>(bytes + 1, closer[1]) & equal_bits<64>(bytes + last, '>');
    if (bits != 0) return std::min(at + std::countr_zero(bits), end);
  }
  return at < end ? std::min(text.find(closer, at), end) : end;
}

}  // namespace breakeven::xml::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
