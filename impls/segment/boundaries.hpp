#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

#include "harness/runtime/host_array.hpp"
#include "impls/segment/characters.hpp"

namespace breakeven::segment {

/// A word's place in the text, in bytes.
struct Span {
  std::uint64_t start;
  std::uint64_t bytes;

  bool operator==(const Span&) const = default;
};

/// A dictionary word's place in the text, packed into eight bytes.
struct Match {
  std::uint64_t start : 48;
  std::uint64_t bytes : 16;
};

/// Where the words of a text lie. It owns its arrays, and can be moved but not copied.
struct Boundaries {
  /// Bit i % 64 of element i / 64 is set if a word or a character of white space starts at byte i. Under `full`, a
  /// start inside another word has no bit.
  HostArray<std::uint64_t> bits;
  /// Under `full`: every dictionary word, by start and then by length. Otherwise empty.
  HostArray<Match> matches;

  /// Returns the first byte from `from` on whose bit is set. If there is none, returns the text's `size`.
  std::size_t next_start(std::size_t from, std::size_t size) const {
    if (from >= size) return size;
    std::size_t word = from / 64;
    std::uint64_t rest = bits[word] & ~std::uint64_t{0} << from % 64;
    while (rest == 0 && ++word < bits.size()) rest = bits[word];
    return rest == 0 ? size : word * 64 + std::countr_zero(rest);
  }
};

/// Calls `visit(Span)`, in order, for each word that starts at or after `from` and before `to`. White space is no word.
/// `text` is the one that the boundaries were made from, and `to` is at most its size.
template <class Visit>
void for_each_word(const Boundaries& boundaries, std::string_view text, std::size_t from, std::size_t to,
                   const Visit& visit) {
  const Match* const last = boundaries.matches.end();
  const Match* match = std::partition_point(boundaries.matches.begin(), last, [&](Match m) { return m.start < from; });
  for (std::size_t start = boundaries.next_start(from, text.size());;) {
    for (; match != last && match->start < std::min(start, to); ++match) visit(Span{match->start, match->bytes});
    if (start >= to) return;
    const std::size_t end = boundaries.next_start(start + 1, text.size());
    const bool is_listed = match != last && match->start == start;
    // The bytes E4 to E9 start the common ideographs and no white space, so most words need no decoding.
    const bool is_ideograph = static_cast<std::uint8_t>(text[start] - 0xe4) < 6;
    if (!is_listed && (is_ideograph || !is_space(Cursor{text.data(), end, start}.next())))
      visit(Span{start, end - start});
    start = end;
  }
}

/// Returns the places of all words, in order. `text` is the one that the boundaries were made from.
inline std::vector<Span> spans_of(const Boundaries& boundaries, std::string_view text) {
  std::vector<Span> spans;
  for_each_word(boundaries, text, 0, text.size(), [&](Span span) { spans.push_back(span); });
  return spans;
}

}  // namespace breakeven::segment
