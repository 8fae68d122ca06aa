// From the longest word at every character to the places where words start.
#include <bit>
#include <cstring>

#include "harness/runtime/host/groups.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/segment/cpu/tuned_block.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "impls/segment/cpu/tuned_starts.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <hwy/highway.h>

#include "harness/runtime/host/simd_compress-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace breakeven::segment::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using simd::HWY_NAMESPACE::compress;

/// The characters that one byte shuffle reaches.
constexpr std::size_t group = 16;
/// Stands for an exit that does not fit a byte, or that depends on where a run ends.
constexpr std::uint8_t far_exit = 255;

HWY_INLINE std::uint64_t low_bits(std::size_t count) { return count >= 64 ? ~0ULL : (1ULL << count) - 1; }

/// Follows the chain of words from every character to the end of its group. In each of four rounds, a character takes
/// over what the one at its `next` knows, which doubles its jump: with words of two, 0 goes to 2, 4, 8 and then 16.
HWY_INLINE void follow_in_groups(Block& block) {
#if HWY_TARGET == HWY_SCALAR
  for (std::size_t i = divide_up(block.size, group) * group; i-- > 0;) {
    const std::size_t next = block.lengths[i] == 0 ? far_exit : i % group + block.lengths[i];
    const std::size_t from = i - i % group + next;
    block.low_starts[i] = (1U << i % group) | (next < group ? block.low_starts[from] : 0);
    block.high_starts[i] = (1U << i % group >> 8) | (next < group ? block.high_starts[from] : 0);
    block.exits[i] = next < group ? block.exits[from] : std::min<std::size_t>(next, far_exit);
  }
#else
  alignas(16) static constexpr std::uint8_t after[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
  alignas(16) static constexpr std::uint8_t own_low[16] = {1, 2, 4, 8, 16, 32, 64, 128};
  alignas(16) static constexpr std::uint8_t own_high[16] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 128};
  const hn::CappedTag<std::uint8_t, 64> tag;
  for (std::size_t i = 0; i < block.size; i += hn::Lanes(tag)) {
    // A run has the length 0, and 0 - 1 wraps round to far_exit.
    auto next =
        hn::SaturatedAdd(hn::Sub(hn::Load(tag, &block.lengths[i]), hn::Set(tag, 1)), hn::LoadDup128(tag, after));
    auto low = hn::LoadDup128(tag, own_low);
    auto high = hn::LoadDup128(tag, own_high);
    for (int doubling = 0; doubling < 4; ++doubling) {
      // A jump that leaves the group becomes the index 255, which looks up zero.
      const auto from = hn::Or(next, hn::VecFromMask(tag, hn::Gt(next, hn::Set(tag, group - 1))));
      low = hn::Or(low, hn::TableLookupBytesOr0(low, from));
      high = hn::Or(high, hn::TableLookupBytesOr0(high, from));
      next = hn::Max(next, hn::TableLookupBytesOr0(next, from));
    }
    hn::Store(low, tag, &block.low_starts[i]);
    hn::Store(high, tag, &block.high_starts[i]);
    hn::Store(next, tag, &block.exits[i]);
  }
#endif
}

/// Returns the end of the run that holds the character at `at`, or the block's end if the run goes on.
HWY_INLINE std::size_t run_end(const Block& block, std::size_t at, Carry& carry) {
  for (const std::size_t size = block.size; at < size; ++at) {
    const std::uint32_t* const entries = &block.firsts[at];
    // Letters and digits side by side are the common case, and need only one bit of the rule.
    if ((entries[0] & entries[1] & first_entry::is_alphanumeric) != 0) continue;
    const RunKind after_next = run_kind_of(entries[2]);
    if (run_goes_on(run_kind_of(entries[0]), run_kind_of(entries[1]), [after_next] { return after_next; })) continue;
    carry.in_run = false;
    return at + 1;
  }
  carry.in_run = true;
  return at;
}

void follow_words_of(Block& block, Carry& carry) {
  const std::size_t size = block.size;
  std::memset(&block.lengths[size], 1, 64);
  follow_in_groups(block);
  block.starts = {};
  std::size_t at = carry.in_run ? run_end(block, 0, carry) : carry.covered;
  while (at < size) {
    const std::size_t first = at - at % group;
    const std::uint64_t starts = block.low_starts[at] | block.high_starts[at] << 8;
    const std::uint8_t exit = block.exits[at];
    block.starts[first / 64] |= starts << first % 64;
    at = first + exit;
    if (HWY_LIKELY(exit != far_exit)) continue;
    const std::size_t last = first + std::bit_width(starts) - 1;
    at = block.lengths[last] == 0 ? run_end(block, last, carry) : last + block.lengths[last];
  }
  const std::uint64_t beyond = block.starts[size / 64] >> size % 64;
  carry.covered = beyond != 0 ? std::countr_zero(beyond) : at - size;
  block.starts[size / 64] &= low_bits(size % 64);
}

/// Steps through a block's characters, as a Cursor does through UTF-8.
struct Decoded {
  const std::uint32_t* at;

  std::uint32_t next() { return *at++; }
};

void mark_uncovered_of(Block& block, const TrieView& trie, Carry& carry) {
  std::size_t reach = carry.covered;
  for (std::size_t first = 0; first < block.size; first += 64) {
    const std::size_t count = std::min<std::size_t>(64, block.size - first);
    std::uint64_t covered = 0;
    std::uint64_t in_runs = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t length = block.lengths[first + i];
      covered |= std::uint64_t{reach > first + i} << i;
      in_runs |= std::uint64_t{length == 0} << i;
      reach = std::max(reach, first + i + length);
    }
    in_runs &= ~covered;
    // A link joins a character to the next. Letters and digits side by side are linked, so only the last of them needs
    // the full rule, and then each sign that the run takes. For "12.5 ", with the first character on the left,
    // `in_runs` is 11010. The links start as 10000 and end as 11100, which leaves the starts 10001.
    std::uint64_t links = in_runs & in_runs >> 1;
    const auto carried = std::uint64_t{carry.in_run};
    for (std::uint64_t open = (in_runs | carried) & ~links; open != 0; open &= open - 1) {
      const int bit = std::countr_zero(open);
      const std::size_t at = first + bit;
      if (HWY_LIKELY(run_kind_of(block.firsts[at + 1]) == RunKind::none)) continue;
      if (!trie.run_takes_next(block.firsts[at], Decoded{&block.characters[at + 1]})) continue;
      links |= std::uint64_t{1} << bit;
      open |= std::uint64_t{2} << bit & ~links & low_bits(count);
    }
    block.starts[first / 64] = ~covered & ~(links << 1 | carried) & low_bits(count);
    carry.in_run = (links >> (count - 1)) != 0;
  }
  carry.covered = std::max(reach, block.size) - block.size;
}

void select_of(const Block& block, std::uint32_t low, std::uint32_t high, Block::Bitmap& chosen) {
  const hn::CappedTag<std::uint32_t, 16> tag;
  for (std::size_t first = 0; first < block.size; first += 64) {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < 64; i += hn::Lanes(tag)) {
      const auto above = hn::Sub(hn::Load(tag, &block.counters[first + i]), hn::Set(tag, low));
      std::uint64_t part = 0;
      hn::StoreMaskBits(tag, hn::Lt(above, hn::Set(tag, high - low)), reinterpret_cast<std::uint8_t*>(&part));
      bits |= part << i;
    }
    chosen[first / 64] = bits & low_bits(block.size - first);
  }
}

/// Lays the low bits of `bits` into the set bits of `places`: 0b101 into 0b1001001 gives 0b1000001.
HWY_INLINE std::uint64_t deposit(std::uint64_t bits, std::uint64_t places) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2 && !defined(HWY_DISABLE_BMI2_FMA)
  return _pdep_u64(bits, places);
#else
  std::uint64_t result = 0;
  for (; places != 0; places &= places - 1, bits >>= 1) result |= places & -places & -(bits & 1);
  return result;
#endif
}

void spread_of(const Block& block, const Block::Bitmap& chosen, std::uint64_t* by_byte) {
  for (std::size_t i = 0, at = 0; i < divide_up(block.bytes, 64); at += std::popcount(block.leads[i++])) {
    // This takes the 64 bits from `at` on. The shift left has two steps, as one by 64 is undefined.
    by_byte[i] = deposit(chosen[at / 64] >> at % 64 | chosen[at / 64 + 1] << 1 << (63 - at % 64), block.leads[i]);
  }
}

void count_of(Block& block, const Block::Bitmap& chosen, std::uint8_t* low_bytes, std::uint64_t* totals) {
  const hn::CappedTag<std::uint32_t, 16> tag;
  std::size_t words = 0;
  for (std::size_t i = 0; i < block.size; i += hn::Lanes(tag)) {
    const std::uint64_t part = chosen[i / 64] >> i % 64 & low_bits(hn::Lanes(tag));
    hn::StoreU(compress(hn::Load(tag, &block.counters[i]), part), tag, &block.word_counters[words]);
    words += std::popcount(part);
  }
  in_groups(
      words, [&](std::size_t i) { return block.word_counters[i]; },
      [=](std::size_t, std::uint32_t counter) {
        if (++low_bytes[counter] == 0) [[unlikely]]
          totals[counter] += 256;
      });
}

}  // namespace breakeven::segment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace breakeven::segment {

HWY_EXPORT(follow_words_of);
HWY_EXPORT(mark_uncovered_of);
HWY_EXPORT(select_of);
HWY_EXPORT(spread_of);
HWY_EXPORT(count_of);

void Block::follow_words(Carry& carry) { HWY_DYNAMIC_DISPATCH(follow_words_of)(*this, carry); }

void Block::mark_uncovered(const TrieView& trie, Carry& carry) {
  HWY_DYNAMIC_DISPATCH(mark_uncovered_of)(*this, trie, carry);
}

void Block::select(std::uint32_t low, std::uint32_t high, Bitmap& chosen) const {
  HWY_DYNAMIC_DISPATCH(select_of)(*this, low, high, chosen);
}

void Block::spread(const Bitmap& chosen, std::uint64_t* by_byte) const {
  HWY_DYNAMIC_DISPATCH(spread_of)(*this, chosen, by_byte);
}

void Block::count(const Bitmap& chosen, std::uint8_t* low_bytes, std::uint64_t* totals) {
  HWY_DYNAMIC_DISPATCH(count_of)(*this, chosen, low_bytes, totals);
}

}  // namespace breakeven::segment
#endif
