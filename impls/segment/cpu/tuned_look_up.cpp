// From UTF-8 to the longest word at every character. Gathers and compressing stores are kept in separate passes: many
// virtual machines let no load pass a store whose address is still unknown, and the misses would then queue up.
#include <bit>

#include "harness/runtime/host/groups.hpp"
#include "impls/segment/cpu/tuned_block.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "impls/segment/cpu/tuned_look_up.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <hwy/highway.h>

#include "harness/runtime/host/simd_compress-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace breakeven::segment::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using simd::HWY_NAMESPACE::compress;

using Tag = hn::CappedTag<std::uint32_t, 16>;
using Words = hn::Vec<Tag>;
constexpr Tag tag;
constexpr std::size_t prefetch_distance = 2048;

HWY_INLINE Words all(std::uint32_t value) { return hn::Set(tag, value); }

HWY_INLINE Words gather(const std::uint32_t* table, Words indices) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  // Under a mask that it knows to be full, GCC leaves the result's register as it was, and a gather waits for the last.
  __mmask16 every_lane = 0xffff;
  asm("" : "+k"(every_lane));
  return {_mm512_mask_i32gather_epi32(_mm512_setzero_si512(), every_lane, indices.raw, table, sizeof(*table))};
#else
  return hn::GatherIndex(tag, table, hn::BitCast(hn::RebindToSigned<Tag>(), indices));
#endif
}

HWY_INLINE Words gather_keys(const TrieView& trie, Words slots) {
  return gather(&trie.units->key, hn::Add(slots, slots));
}

/// Returns a window of four bytes in each lane: the bytes 0 to 3 in the first, 1 to 4 in the second, and so on.
HWY_INLINE Words load_windows(const char* text) {
#if HWY_TARGET == HWY_SCALAR
  return hn::LoadU(tag, reinterpret_cast<const std::uint32_t*>(text));
#else
  alignas(64) static constexpr std::int32_t words[16] = {0, 1, 0, 0, 1, 2, 0, 0, 2, 3, 0, 0, 3, 4, 0, 0};
  alignas(16) static constexpr std::uint8_t bytes[16] = {0, 1, 2, 3, 1, 2, 3, 4, 2, 3, 4, 5, 3, 4, 5, 6};
  const hn::Repartition<std::uint8_t, Tag> byte_tag;
  const Words loaded = hn::BitCast(tag, hn::LoadU(byte_tag, reinterpret_cast<const std::uint8_t*>(text)));
  const Words pairs = hn::TableLookupLanes(loaded, hn::SetTableIndices(tag, words));
  return hn::BitCast(tag, hn::TableLookupBytes(hn::BitCast(byte_tag, pairs), hn::LoadDup128(byte_tag, bytes)));
#endif
}

/// Lists the window of each character that starts in 64 bytes, and returns where they start.
HWY_INLINE std::uint64_t list_windows(const char* text, std::uint32_t* windows) {
  const hn::CappedTag<std::int8_t, 64> byte_tag;
  std::uint64_t leads = 0;
  for (std::size_t i = 0; i < 64; i += hn::Lanes(byte_tag)) {
    const auto bytes = hn::LoadU(byte_tag, reinterpret_cast<const std::int8_t*>(text) + i);
    std::uint64_t part = 0;
    // As signed bytes, the continuation bytes 0x80 to 0xbf are the lowest, up to -0x41.
    hn::StoreMaskBits(byte_tag, hn::Gt(bytes, hn::Set(byte_tag, -0x41)), reinterpret_cast<std::uint8_t*>(&part));
    leads |= part << i;
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < 64; i += hn::Lanes(tag)) {
    const int before = std::popcount(leads & ((std::uint64_t{1} << i) - 1));
    hn::StoreU(compress(load_windows(text + i), leads >> i), tag, windows + before);
  }
  return leads;
}

/// Does for each lane what decode() does for one window.
HWY_INLINE Words decode_windows(Words bytes) {
  const Words three =
      hn::Or(hn::And(hn::ShiftLeft<12>(bytes), all(0x1f000)),
             hn::Or(hn::And(hn::ShiftRight<2>(bytes), all(0xfc0)), hn::And(hn::ShiftRight<16>(bytes), all(0x3f))));
  const auto is_wide = hn::TestBit(bytes, all(0x80));
  const Words common = hn::IfThenElse(is_wide, three, hn::And(bytes, all(0x7f)));
  const auto is_rare = hn::AndNot(hn::Eq(hn::And(bytes, all(0xf0)), all(0xe0)), is_wide);
  if (HWY_LIKELY(hn::AllFalse(tag, is_rare))) return common;
  const Words four =
      hn::Or(hn::ShiftLeft<6>(hn::And(three, all(0x7fff))), hn::And(hn::ShiftRight<24>(bytes), all(0x3f)));
  return hn::IfThenElse(is_rare, hn::IfThenElse(hn::TestBit(bytes, all(0x20)), four, hn::ShiftRight<6>(three)), common);
}

HWY_INLINE void decode_block(Block& block, const char* text, std::size_t bytes_ahead) {
  std::size_t listed = 0;
  block.size = 0;
  for (std::size_t at = 0; at < block.bytes + bytes_ahead; at += 64) {
    const std::uint64_t leads = list_windows(text + at, &block.characters[listed]);
    listed += std::popcount(leads);
    __builtin_prefetch(text + at + prefetch_distance);
    if (at >= block.bytes) continue;
    block.leads[at / 64] = block.bytes - at < 64 ? leads & ((std::uint64_t{1} << (block.bytes - at)) - 1) : leads;
    block.size += std::popcount(block.leads[at / 64]);
  }
  for (std::size_t i = 0; i < listed; i += hn::Lanes(tag)) {
    hn::Store(decode_windows(hn::Load(tag, &block.characters[i])), tag, &block.characters[i]);
  }
}

/// Returns the keys whose label is their lane's character, and zero in the other lanes.
HWY_INLINE Words matching(Words keys, Words characters) {
  return hn::IfThenElseZero(hn::Eq(hn::ShiftRight<Unit::label_shift>(keys), characters), keys);
}

/// Returns the lanes whose key's signature allows a child for the next character.
HWY_INLINE auto may_go_on(Words keys, Words next) {
  return hn::TestBit(hn::Shr(keys, hn::And(next, all(Unit::signature_mask))), all(1));
}

/// Finds the words of one and two characters. Returns the number of walks that go on.
HWY_INLINE std::size_t first_steps(Block& block, const TrieView trie) {
  const std::size_t size = block.size;
  const std::uint32_t* const characters = block.characters.data();
  for (std::size_t i = 0; i < size + 2; i += hn::Lanes(tag)) {
    hn::Store(gather(trie.firsts, hn::Min(hn::Load(tag, characters + i), all(trie.last_first))), tag, &block.firsts[i]);
  }
  const auto slots_at = [&](std::size_t i) HWY_ATTR {
    const Words bases = hn::ShiftRight<first_entry::base_shift>(hn::Load(tag, &block.firsts[i]));
    return hn::Min(hn::Add(bases, hn::LoadU(tag, characters + i + 1)), all(trie.last_slot));
  };
  for (std::size_t i = 0; i < size; i += hn::Lanes(tag))
    hn::Store(gather_keys(trie, slots_at(i)), tag, &block.walk_keys[i]);
  for (std::size_t i = 0; i < size; i += hn::Lanes(tag)) {
    const Words character = hn::Load(tag, characters + i);
    const Words first = hn::Load(tag, &block.firsts[i]);
    const Words slots = slots_at(i);
    const Words keys = matching(hn::Load(tag, &block.walk_keys[i]), hn::LoadU(tag, characters + i + 1));
    hn::Store(keys, tag, &block.walk_keys[i]);

    const auto is_pair = hn::TestBit(keys, all(Unit::is_word));
    const auto is_single = hn::TestBit(first, all(first_entry::is_word));
    const auto is_in_run = hn::TestBit(first, all(first_entry::is_alphanumeric));
    const auto is_stray = hn::Or(is_in_run, hn::Gt(character, all(plane_size - 1)));
    const Words slot = hn::IfThenElse(is_pair, slots, hn::ShiftRight<first_entry::base_shift>(first));
    hn::Store(hn::IfThenElse(hn::Or(is_pair, is_single), hn::Add(slot, all(plane_size)),
                             hn::IfThenElse(is_stray, all(stray_counter), character)),
              tag, &block.counters[i]);
    const Words lengths = hn::IfThenElse(is_pair, all(2), hn::IfThenZeroElse(hn::AndNot(is_single, is_in_run), all(1)));
    hn::StoreU(hn::U8FromU32(lengths), hn::Rebind<std::uint8_t, Tag>(), &block.lengths[i]);
  }
  std::size_t walks = 0;
  for (std::size_t i = 0; i < size; i += hn::Lanes(tag)) {
    const Words next = hn::LoadU(tag, characters + i + 2);
    const auto goes_on = may_go_on(hn::Load(tag, &block.walk_keys[i]), next);
    const Words slots = slots_at(i);
    hn::StoreU(compress(hn::Add(hn::Iota(tag, 0), all(i)), goes_on), tag, &block.walk_starts[walks]);
    hn::StoreU(compress(slots, goes_on), tag, &block.walk_slots[walks]);
    hn::StoreU(compress(next, goes_on), tag, &block.walk_characters[walks]);
    walks += hn::CountTrue(tag, goes_on);
  }
  return walks;
}

/// Takes each walk to `length` characters. Returns the number that go on.
HWY_INLINE std::size_t next_steps(Block& block, const TrieView trie, std::size_t walks, std::uint32_t length) {
  for (std::size_t i = 0; i < walks; i += hn::Lanes(tag)) {
    const auto is_walk = hn::FirstN(tag, std::min(walks - i, hn::Lanes(tag)));
    const Words from = hn::IfThenElseZero(is_walk, hn::Load(tag, &block.walk_slots[i]));
    const Words characters = hn::Load(tag, &block.walk_characters[i]);
    const Words bases = gather(&trie.units->base, hn::Add(from, from));
    const Words slots = hn::Min(hn::Add(bases, characters), all(trie.last_slot));
    const Words starts = hn::IfThenElseZero(is_walk, hn::Load(tag, &block.walk_starts[i]));
    hn::Store(slots, tag, &block.walk_slots[i]);
    hn::Store(hn::IfThenElseZero(is_walk, matching(gather_keys(trie, slots), characters)), tag, &block.walk_keys[i]);
    hn::Store(gather(&block.characters[length], starts), tag, &block.walk_characters[i]);
  }
  std::size_t left = 0;
  std::size_t words = 0;
  std::uint32_t* const word_starts = block.word_starts.data();
  std::uint32_t* const word_counters = block.word_counters.data();
  for (std::size_t i = 0; i < walks; i += hn::Lanes(tag)) {
    const Words keys = hn::Load(tag, &block.walk_keys[i]);
    const Words starts = hn::Load(tag, &block.walk_starts[i]);
    const Words slots = hn::Load(tag, &block.walk_slots[i]);
    const Words next = hn::Load(tag, &block.walk_characters[i]);
    const auto is_word = hn::TestBit(keys, all(Unit::is_word));
    hn::StoreU(compress(starts, is_word), tag, word_starts + words);
    hn::StoreU(compress(hn::Add(slots, all(plane_size)), is_word), tag, word_counters + words);
    words += hn::CountTrue(tag, is_word);
    const auto goes_on = may_go_on(keys, next);
    hn::StoreU(compress(starts, goes_on), tag, &block.walk_starts[left]);
    hn::StoreU(compress(slots, goes_on), tag, &block.walk_slots[left]);
    hn::StoreU(compress(next, goes_on), tag, &block.walk_characters[left]);
    left += hn::CountTrue(tag, goes_on);
  }
  in_groups(
      words, [&](std::size_t i) { return std::pair(word_starts[i], word_counters[i]); },
      [&](std::size_t, auto word) {
        block.lengths[word.first] = static_cast<std::uint8_t>(length);
        block.counters[word.first] = word.second;
      });
  return left;
}

void look_up_block(Block& block, const TrieView& trie, const char* text) {
  decode_block(block, text, trie.bytes_ahead());
  std::size_t walks = first_steps(block, trie);
  for (std::uint32_t length = 3; walks > 0; ++length) walks = next_steps(block, trie, walks, length);
}

}  // namespace breakeven::segment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace breakeven::segment {

HWY_EXPORT(look_up_block);

void Block::look_up(const TrieView& trie, const char* text, std::size_t byte_count) {
  bytes = byte_count;
  HWY_DYNAMIC_DISPATCH(look_up_block)(*this, trie, text);
}

}  // namespace breakeven::segment
#endif
