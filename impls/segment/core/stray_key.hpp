#pragma once

#include "impls/segment/boundaries.hpp"

/// The key by which the GPU's hash table knows a stray, which is a word that is counted by its spelling. The key names
/// a place in the text that has this spelling, so that one atomic exchange publishes all of it:
///
///     bits 63 to 24    23 to 8                  7 to 0
///     the start        the hash's top 16 bits   the length, or 255 if it is that or more
///
/// So 3 bytes at 0x100, with the hash 0xabcd..., have the key 0x100'abcd'03. No key is zero, as no word is empty.
namespace breakeven::segment::stray_key {

inline constexpr int length_bits = 8;
inline constexpr int hash_bits = 16;
inline constexpr int start_shift = length_bits + hash_bits;
inline constexpr std::uint64_t saturated = (1 << length_bits) - 1;

BREAKEVEN_HOST_DEVICE inline std::uint64_t hash_of(const char* text, Span span) {
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < span.bytes; ++i) {
    hash = (hash ^ hash >> 29 ^ static_cast<std::uint8_t>(text[span.start + i])) * 0x9e3779b97f4a7c15;
  }
  return hash;
}

BREAKEVEN_HOST_DEVICE inline std::uint64_t make(Span span, std::uint64_t hash) {
  const std::uint64_t top_of_hash = hash >> (64 - hash_bits);
  const std::uint64_t length = span.bytes < saturated ? span.bytes : saturated;
  return span.start << start_shift | top_of_hash << length_bits | length;
}

/// Returns the place that a key names. `measure(start)` gives the length of a word that is too long for the key.
template <class Measure>
BREAKEVEN_HOST_DEVICE Span span_of(std::uint64_t key, const Measure& measure) {
  const std::size_t start = key >> start_shift;
  const std::uint64_t length = key & saturated;
  return {start, length == saturated ? measure(start) : length};
}

/// Returns whether two keys agree in all but their starts, as those of one spelling do.
BREAKEVEN_HOST_DEVICE inline bool may_match(std::uint64_t a, std::uint64_t b) {
  const std::uint64_t differences = a ^ b;
  return differences << (64 - start_shift) == 0;
}

BREAKEVEN_HOST_DEVICE inline bool is_same_spelling(const char* text, Span a, Span b) {
  std::size_t same = 0;
  while (same < a.bytes && same < b.bytes && text[a.start + same] == text[b.start + same]) ++same;
  return same == a.bytes && same == b.bytes;
}

}  // namespace breakeven::segment::stray_key
