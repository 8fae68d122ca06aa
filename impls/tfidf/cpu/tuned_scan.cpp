// From text to terms in short passes that hardly branch: mark token bytes with SIMD, list their edges, probe the recent
// spellings once for each token, and then see to those that missed, all together.
#include "impls/tfidf/cpu/tuned_scan.hpp"

#include <bit>
#include <cstring>

#include "harness/runtime/host/groups.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "impls/tfidf/cpu/tuned_scan.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <hwy/highway.h>

#include "harness/runtime/host/simd_compress-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace breakeven::tfidf::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using simd::HWY_NAMESPACE::compress;

constexpr std::size_t block_bytes = 64;
constexpr std::size_t most_blocks = Scanner::most_bytes / block_bytes;

struct BlockMarks {
  std::uint64_t in_token = 0;
  std::uint64_t not_ascii = 0;
};

/// Marks the ASCII characters of a block's tokens. It also copies the block to `folded`, with those folded.
HWY_INLINE BlockMarks mark_block(const char* text, const AlphabetView& alphabet, std::uint8_t* folded) {
  const hn::CappedTag<std::uint8_t, block_bytes> tag;
  BlockMarks marks;
  for (std::size_t first = 0; first < block_bytes; first += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(text) + first);
    const auto lower = hn::Or(bytes, hn::Set(tag, 32));
    const auto letter = hn::Lt(hn::Sub(lower, hn::Set(tag, 'a')), hn::Set(tag, 26));
    const auto digit = hn::Lt(hn::Sub(bytes, hn::Set(tag, '0')), hn::Set(tag, 10));
    const auto underscore = hn::Eq(bytes, hn::Set(tag, alphabet.has_underscore ? '_' : '0'));
    hn::StoreU(hn::Or(bytes, hn::IfThenElseZero(letter, hn::Set(tag, alphabet.case_bit))), tag, folded + first);
    BlockMarks part;
    hn::StoreMaskBits(tag, hn::Or(hn::Or(letter, digit), underscore), reinterpret_cast<std::uint8_t*>(&part.in_token));
    hn::StoreMaskBits(tag, hn::TestBit(bytes, hn::Set(tag, 128)), reinterpret_cast<std::uint8_t*>(&part.not_ascii));
    marks.in_token |= part.in_token << first;
    marks.not_ascii |= part.not_ascii << first;
  }
  return marks;
}

/// Adds the marks of the other characters that start in a block. Returns the marks that reach into the next block.
HWY_INLINE std::uint64_t mark_unicode(BlockMarks& marks, const char* block, const char* end, AlphabetView alphabet) {
  __uint128_t covered = 0;
  for (std::uint64_t left = marks.not_ascii; left != 0;) {
    const int at = std::countr_zero(left);
    const AlphabetView::Character character = alphabet.read(block + at, end);
    const __uint128_t bits = __uint128_t{(1U << character.bytes) - 1} << at;
    if (character.folded != 0) covered |= bits;
    left &= ~static_cast<std::uint64_t>(bits);
  }
  marks.in_token |= static_cast<std::uint64_t>(covered);
  return static_cast<std::uint64_t>(covered >> 64);
}

/// Writes the places of the bits that are set, counted from `base`, and returns their number.
HWY_INLINE std::size_t list_bits(std::uint64_t bits, std::size_t base, std::uint32_t* list) {
  const hn::CappedTag<std::uint32_t, 16> tag;
  std::size_t count = 0;
  for (std::size_t first = 0; first < block_bytes; first += hn::Lanes(tag)) {
    const std::uint64_t part = bits >> first & ((std::uint64_t{1} << hn::Lanes(tag)) - 1);
    const auto places = hn::Add(hn::Iota(tag, 0), hn::Set(tag, static_cast<std::uint32_t>(base + first)));
    hn::StoreU(compress(places, part), tag, list + count);
    count += std::popcount(part);
  }
  return count;
}

/// Lists the edges, which are the places where tokens start and end. Returns their number, which is odd if the last
/// token may go on past the window.
HWY_INLINE std::size_t find_edges(std::string_view text, AlphabetView alphabet, std::uint8_t* folded,
                                  Scanner& scanner) {
  std::array<std::uint64_t, most_blocks> edges;
  std::uint64_t reached = 0;
  std::uint64_t before = 0;
  for (std::size_t base = 0; base < scanner.bytes; base += block_bytes) {
    const char* block = text.data() + base;
    __builtin_prefetch(block + 2 * Scanner::most_bytes, 0, 2);
    BlockMarks marks;
    if (text.size() - base >= block_bytes) {
      marks = mark_block(block, alphabet, folded + base);
    } else {
      std::array<char, block_bytes> padded{};
      text.copy(padded.data(), block_bytes, base);
      marks = mark_block(padded.data(), alphabet, folded + base);
    }
    marks.in_token |= reached;
    reached = marks.not_ascii == 0 ? 0 : mark_unicode(marks, block, text.data() + text.size(), alphabet);
    // An edge is a mark that differs from the one before. With the first byte on the left, "ab cd " has the marks
    // 110110 and the edges 101101.
    edges[base / block_bytes] = marks.in_token ^ (marks.in_token << 1 | before);
    before = marks.in_token >> 63;
  }
  std::size_t count = 0;
  for (std::size_t base = 0; base < scanner.bytes; base += block_bytes)
    count += list_bits(edges[base / block_bytes], base, &scanner.edges[count]);
  return count;
}

/// For each length, the masks that keep a spelling's own bytes in a key: `head` is 0xffffff for three bytes. For a long
/// spelling, `spoil` sets all bits of the head, so that it matches no recent one.
struct alignas(32) KeyMask {
  std::uint64_t head;
  std::uint64_t spoil;
  std::uint32_t rest;
};
constexpr auto key_masks = [] {
  std::array<KeyMask, SpellingKey::inline_bytes + 2> masks{};
  for (std::size_t length = 0; length <= SpellingKey::inline_bytes; ++length) {
    const __uint128_t mask = (__uint128_t{1} << 8 * length) - 1;
    masks[length] = {static_cast<std::uint64_t>(mask), 0, static_cast<std::uint32_t>(mask >> 64)};
  }
  masks.back().spoil = ~std::uint64_t{0};
  return masks;
}();

HWY_INLINE SpellingKey key_at(const char* spelling, std::size_t length) {
  const KeyMask& mask = key_masks[std::min(length, key_masks.size() - 1)];
  SpellingKey key{};
  std::memcpy(&key.head, spelling, sizeof(key.head));
  std::memcpy(&key.rest, spelling + sizeof(key.head), sizeof(key.rest));
  return {(key.head & mask.head) | mask.spoil, key.rest & mask.rest};
}

HWY_INLINE void look_up(const char* folded, Scanner& scanner) {
  const std::size_t tokens = scanner.tokens;
  const auto length_of = [&](std::size_t token) { return scanner.edges[2 * token + 1] - scanner.edges[2 * token]; };
  std::array<std::uint64_t, Scanner::most_tokens> heads;
  std::array<std::uint32_t, Scanner::most_tokens> rests;
  std::array<std::uint32_t, Scanner::most_tokens> homes;
  for (std::size_t i = 0; i < tokens; ++i) {
    const SpellingKey key = key_at(folded + scanner.edges[2 * i], length_of(i));
    heads[i] = key.head;
    rests[i] = key.rest;
  }
  for (std::size_t i = 0; i < tokens; ++i)
    homes[i] = SpellingKey{heads[i], rests[i]}.hash() >> (64 - Scanner::recent_bits);

  std::array<std::uint32_t, Scanner::most_tokens + block_bytes> missed;
  std::size_t misses = 0;
  for (std::size_t first = 0; first < tokens; first += 64) {
    // Misses are gathered in a register: a store whose address waits for the table would hold up the loads after it.
    std::uint64_t missing = 0;
    for (std::size_t i = std::min(first + 64, tokens); i-- > first;) {
      const Scanner::Recent& recent = scanner.recent[homes[i]];
      scanner.terms[i] = recent.term;
      missing = 2 * missing + static_cast<std::uint64_t>(((recent.head ^ heads[i]) | (recent.rest ^ rests[i])) != 0);
    }
    misses += list_bits(missing, first, &missed[misses]);
  }

  for (std::size_t miss = 0; miss < misses; ++miss) {
    const std::size_t i = missed[miss];
    scanner.lookups[miss].spelling = {folded + scanner.edges[2 * i], length_of(i)};
    scanner.lookups[miss].key = {heads[i], rests[i]};
  }
  scanner.cache.resolve({scanner.lookups.data(), misses}, scanner.reader);
  in_groups(
      misses, [&](std::size_t miss) { return missed[miss]; },
      [&](std::size_t miss, std::uint32_t i) { scanner.terms[i] = scanner.lookups[miss].term; });
  // A long spelling gets an entry here too. It never matches a later token, so it only wastes its slot.
  in_groups(
      misses, [&](std::size_t miss) { return homes[missed[miss]]; },
      [&](std::size_t miss, std::uint32_t home) {
        const Lookup& lookup = scanner.lookups[miss];
        scanner.recent[home] = {lookup.key.head, lookup.key.rest, lookup.term};
      });
}

/// Keeps the tokens that are no stop words, which in English spares counting nearly half of all.
HWY_INLINE void drop_stop_words(Scanner& scanner) {
  const hn::CappedTag<std::uint32_t, 16> tag;
  std::size_t kept = 0;
  for (std::size_t first = 0; first < scanner.tokens; first += hn::Lanes(tag)) {
    const auto terms = hn::LoadU(tag, &scanner.terms[first]);
    const std::uint32_t* edges = &scanner.edges[2 * first];
    auto starts = hn::Zero(tag);
    auto ends = hn::Zero(tag);
    hn::LoadInterleaved2(tag, edges, starts, ends);
    const auto is_kept = hn::And(hn::FirstN(tag, scanner.tokens - first), hn::Ne(terms, hn::Set(tag, stop_term)));
    hn::StoreU(compress(terms, is_kept), tag, &scanner.terms[kept]);
    hn::StoreU(compress(starts, is_kept), tag, &scanner.starts[kept]);
    kept += hn::CountTrue(tag, is_kept);
  }
  scanner.tokens = kept;
}

void scan_window(std::string_view text, Scanner& scanner) {
  alignas(64) std::array<std::uint8_t, (most_blocks + 1) * block_bytes> folded;
  const AlphabetView alphabet = scanner.cache.rules().alphabet;
  scanner.bytes = std::min(text.size(), Scanner::most_bytes);
  const std::size_t edges = find_edges(text, alphabet, folded.data(), scanner);
  scanner.tokens = edges / 2;
  if (edges % 2 == 1) scanner.bytes = scanner.edges[edges - 1];
  if (scanner.bytes > 0) {
    look_up(reinterpret_cast<const char*>(folded.data()), scanner);
  } else {
    // One token fills the whole window, so it is looked up by itself.
    scanner.bytes = alphabet.token_end(text.data(), text.data() + text.size()) - text.data();
    Lookup whole{text.substr(0, scanner.bytes)};
    scanner.cache.resolve({&whole, 1}, scanner.reader);
    scanner.tokens = 1;
    scanner.terms[0] = whole.term;
  }
  drop_stop_words(scanner);
}

}  // namespace breakeven::tfidf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace breakeven::tfidf {

static_assert(std::endian::native == std::endian::little && Scanner::most_tokens <= Interner::largest_batch);

HWY_EXPORT(scan_window);

void Scanner::scan(std::string_view text) { HWY_DYNAMIC_DISPATCH(scan_window)(text, *this); }

}  // namespace breakeven::tfidf
#endif
