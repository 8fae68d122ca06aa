// From text to term numbers in short passes that hardly branch: mark token bytes with SIMD, list their edges, hash
// and prefetch every spelling, probe each once, and only then see to the few that missed.
#include "impls/tfidf/cpu_scan.hpp"

#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "impls/tfidf/cpu_scan.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace breakeven::tfidf::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Key = SpellingCache::Key;

constexpr std::size_t block_bytes = 64;
constexpr std::size_t most_blocks = Window::most_bytes / block_bytes;

struct BlockMarks {
  std::uint64_t in_token = 0;
  std::uint64_t not_ascii = 0;
};

/// Also copies the block to `folded`, with ASCII letters in lower case.
HWY_INLINE BlockMarks mark_block(const char* text, std::uint8_t* folded) {
  const hn::CappedTag<std::uint8_t, block_bytes> tag;
  BlockMarks marks;
  for (std::size_t first = 0; first < block_bytes; first += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(text) + first);
    const auto lower = hn::Or(bytes, hn::Set(tag, 32));
    const auto letter = hn::Lt(hn::Sub(lower, hn::Set(tag, 'a')), hn::Set(tag, 26));
    const auto digit = hn::Lt(hn::Sub(bytes, hn::Set(tag, '0')), hn::Set(tag, 10));
    hn::StoreU(hn::IfThenElse(letter, lower, bytes), tag, folded + first);
    BlockMarks part;
    hn::StoreMaskBits(tag, hn::Or(letter, digit), reinterpret_cast<std::uint8_t*>(&part.in_token));
    hn::StoreMaskBits(tag, hn::TestBit(bytes, hn::Set(tag, 128)), reinterpret_cast<std::uint8_t*>(&part.not_ascii));
    marks.in_token |= part.in_token << first;
    marks.not_ascii |= part.not_ascii << first;
  }
  return marks;
}

/// Decodes the characters that start in a block. Returns the token bytes that they reach in the next.
HWY_INLINE std::uint64_t mark_unicode(BlockMarks& marks, const char* block, const char* end, Alphabet alphabet) {
  __uint128_t covered = 0;
  for (std::uint64_t left = marks.not_ascii; left != 0;) {
    const int at = std::countr_zero(left);
    const Alphabet::Character character = alphabet.read(block + at, end);
    const __uint128_t bits = __uint128_t{(1U << character.bytes) - 1} << at;
    if (character.lower != 0) covered |= bits;
    left &= ~static_cast<std::uint64_t>(bits);
  }
  marks.in_token |= static_cast<std::uint64_t>(covered);
  return static_cast<std::uint64_t>(covered >> 64);
}

HWY_INLINE std::size_t list_edges(std::uint64_t edges, std::size_t base, std::uint16_t* list) {
  const auto count = static_cast<std::size_t>(std::popcount(edges));
  // English has some 21 edges in a block, so a fixed number of steps mostly spares the branch its misprediction.
  for (std::size_t done = 0; done < 24 || done < count; done += 8) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i, edges &= edges - 1) {
      list[done + i] = static_cast<std::uint16_t>(base + std::countr_zero(edges));
    }
  }
  return count;
}

/// Returns the number of edges, which is odd if the last token may go on.
HWY_INLINE std::size_t find_edges(std::string_view text, Alphabet alphabet, std::uint8_t* folded, Window& window) {
  std::size_t count = 0;
  std::uint64_t reached = 0;
  std::uint64_t before = 0;
  for (std::size_t base = 0; base < window.bytes; base += block_bytes) {
    const char* block = text.data() + base;
    __builtin_prefetch(block + 2 * Window::most_bytes, 0, 2);
    BlockMarks marks;
    if (text.size() - base >= block_bytes) {
      marks = mark_block(block, folded + base);
    } else {
      std::array<char, block_bytes> padded{};
      text.copy(padded.data(), block_bytes, base);
      marks = mark_block(padded.data(), folded + base);
    }
    marks.in_token |= reached;
    reached = marks.not_ascii == 0 ? 0 : mark_unicode(marks, block, text.data() + text.size(), alphabet);
    count += list_edges(marks.in_token ^ (marks.in_token << 1 | before), base, &window.edges[count]);
    before = marks.in_token >> 63;
  }
  return count;
}

/// By length: what to keep of a key, and what to set in it so that a long spelling matches no slot.
struct alignas(32) KeyMask {
  std::uint64_t head;
  std::uint64_t spoil;
  std::uint32_t rest;
};
constexpr auto key_masks = [] {
  std::array<KeyMask, SpellingCache::inline_bytes + 2> masks{};
  for (std::size_t length = 0; length <= SpellingCache::inline_bytes; ++length) {
    const __uint128_t mask = (__uint128_t{1} << 8 * length) - 1;
    masks[length] = {static_cast<std::uint64_t>(mask), 0, static_cast<std::uint32_t>(mask >> 64)};
  }
  masks.back().spoil = ~std::uint64_t{0};
  return masks;
}();

HWY_INLINE void look_up(const std::uint8_t* folded, SpellingCache& cache, SpellingCache::Scratch& scratch,
                        Window& window) {
  const SpellingCache::Table table = cache.table();
  const std::size_t tokens = window.tokens;
  std::array<std::uint64_t, Window::most_tokens> heads;
  std::array<std::uint32_t, Window::most_tokens> rests;
  std::array<const SpellingCache::Slot*, Window::most_tokens> homes;
  for (std::size_t i = 0; i < tokens; ++i) {
    const std::size_t start = window.edges[2 * i];
    const KeyMask& mask = key_masks[std::min(window.edges[2 * i + 1] - start, key_masks.size() - 1)];
    Key key{};
    std::memcpy(&key.head, folded + start, sizeof(key.head));
    std::memcpy(&key.rest, folded + start + sizeof(key.head), sizeof(key.rest));
    key = {(key.head & mask.head) | mask.spoil, key.rest & mask.rest};
    heads[i] = key.head;
    rests[i] = key.rest;
    homes[i] = table.slots + table.home(key);
    __builtin_prefetch(homes[i]);
  }

  std::array<std::uint16_t, Window::most_tokens> missed;
  std::size_t misses = 0;
  for (std::size_t i = 0; i < tokens; ++i) {
    const std::uint64_t head = homes[i]->head.load(std::memory_order_acquire);
    const std::uint64_t tail = homes[i]->tail.load(std::memory_order_relaxed);
    window.terms[i] = static_cast<std::uint32_t>(tail >> 32) - 1;
    missed[misses] = static_cast<std::uint16_t>(i);
    misses += static_cast<std::size_t>(((head ^ heads[i]) | (static_cast<std::uint32_t>(tail) ^ rests[i])) != 0);
  }

  for (const std::size_t i : std::span(missed.data(), misses)) {
    const std::string_view spelling(reinterpret_cast<const char*>(folded) + window.start(i),
                                    window.edges[2 * i + 1] - window.start(i));
    window.terms[i] = spelling.size() <= SpellingCache::inline_bytes
                          ? cache.term_of_short({heads[i], rests[i]}, scratch)
                          : cache.term_of_long(spelling, scratch);
  }
}

void scan(std::string_view text, SpellingCache& cache, SpellingCache::Scratch& scratch, Window& window) {
  alignas(64) std::array<std::uint8_t, (most_blocks + 1) * block_bytes> folded;
  const Alphabet alphabet = cache.rules().alphabet;
  window.bytes = std::min(text.size(), Window::most_bytes);
  const std::size_t edges = find_edges(text, alphabet, folded.data(), window);
  window.tokens = edges / 2;
  if (edges % 2 == 1) window.bytes = window.edges[edges - 1];
  if (window.bytes > 0) return look_up(folded.data(), cache, scratch, window);

  window.bytes = alphabet.token_end(text.data(), text.data() + text.size()) - text.data();
  window.tokens = 1;
  window.terms[0] = cache.term_of_long(text.substr(0, window.bytes), scratch);
}

}  // namespace breakeven::tfidf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace breakeven::tfidf {

static_assert(std::endian::native == std::endian::little);

HWY_EXPORT(scan);

void scan_window(std::string_view text, SpellingCache& cache, SpellingCache::Scratch& scratch, Window& window) {
  HWY_DYNAMIC_DISPATCH(scan)(text, cache, scratch, window);
}

}  // namespace breakeven::tfidf
#endif
