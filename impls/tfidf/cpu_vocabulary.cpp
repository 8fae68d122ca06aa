#include "impls/tfidf/cpu_vocabulary.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>
#include <utility>

#include "harness/runtime/error.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::tfidf {
namespace {

constexpr int first_table_bits = 14;
constexpr std::size_t most_probes = 64;
constexpr std::uint64_t long_mark = std::uint64_t{0xff} << 56;

/// The spelling's bytes follow it.
struct LongRecord {
  std::size_t length;
  std::uint32_t term;
};

const LongRecord& record_at(std::uint64_t tail) {
  return *reinterpret_cast<const LongRecord*>(tail);  // NOLINT(performance-no-int-to-ptr)
}

/// The tail claims a slot, and the head then publishes it.
void place(SpellingCache::Table table, std::uint64_t head, std::uint64_t tail) {
  const std::size_t home = table.home({head, head >= long_mark ? 0 : static_cast<std::uint32_t>(tail)});
  for (std::size_t probe = 0; probe < most_probes; ++probe) {
    SpellingCache::Slot& slot = table.slots[(home + probe) & (table.size() - 1)];
    std::uint64_t held = slot.tail.load(std::memory_order_relaxed);
    if (held == 0 && slot.tail.compare_exchange_strong(held, tail))
      return slot.head.store(head, std::memory_order_release);
  }
}

}  // namespace

void TermSet::clear() {
  for (Shard& shard : shards_) {
    shard.slots.assign(std::max<std::size_t>(shard.slots.size(), 16), {});
    shard.used = 0;
    shard.text.clear();
  }
  size_ = 1;
}

std::uint32_t TermSet::intern(std::string_view term) {
  const std::uint64_t wide_hash = XXH3_64bits(term.data(), term.size());
  const auto hash = static_cast<std::uint32_t>(wide_hash);
  Shard& shard = shards_[wide_hash >> 56];
  const std::lock_guard lock(shard.mutex);
  if (2 * shard.used >= shard.slots.size()) {
    for (const Slot& slot : std::exchange(shard.slots, std::vector<Slot>(2 * shard.slots.size()))) {
      if (slot.number == 0) continue;
      std::size_t i = slot.hash;
      while (shard.slots[i & (shard.slots.size() - 1)].number != 0) ++i;
      shard.slots[i & (shard.slots.size() - 1)] = slot;
    }
  }
  for (std::size_t i = hash;; ++i) {
    Slot& slot = shard.slots[i & (shard.slots.size() - 1)];
    if (slot.number != 0 && (slot.hash != hash || term != &shard.text[slot.offset])) continue;
    if (slot.number == 0) {
      slot = {hash, size_.fetch_add(1, std::memory_order_relaxed), shard.text.size()};
      if (slot.number > INT32_MAX) throw InputError("the corpus has more than 2^31 terms");
      shard.text.append(term).push_back('\0');
      ++shard.used;
    }
    return slot.number;
  }
}

std::vector<std::string_view> TermSet::terms(int threads) const {
  std::vector<std::string_view> terms(size());
  const auto collect = [&](std::size_t first, std::size_t count) {
    for (const Shard& shard : std::span(shards_).subspan(first, count)) {
      for (const Slot& slot : shard.slots) {
        if (slot.number != 0) terms[slot.number] = &shard.text[slot.offset];
      }
    }
  };
  parallel_for(shards_.size(), 4, collect, threads);
  return terms;
}

void SpellingCache::clear(int threads) {
  terms_.clear();
  used_ = 0;
  if (generations_.empty()) return add_generation(first_table_bits);
  generations_.erase(generations_.begin(), generations_.end() - 1);
  current_ = &generations_.back();
  const HostBuffer& memory = generations_.back().memory;
  const auto wipe = [&](std::size_t first, std::size_t count) { std::memset(memory.data() + first, 0, count); };
  parallel_for(memory.size(), 1 << 18, wipe, threads);
}

/// Other threads carry on with the old table meanwhile.
void SpellingCache::add_generation(int bits) {
  HostBuffer memory(sizeof(Slot) << bits, 1);
  const Table larger{memory.as<Slot>().data(), 64 - bits};
  if (!generations_.empty()) {
    for (const Slot& slot : std::span(table().slots, table().size())) {
      const std::uint64_t head = slot.head.load(std::memory_order_acquire);
      if (head != 0) place(larger, head, slot.tail.load(std::memory_order_relaxed));
    }
  }
  current_.store(&generations_.emplace_back(Generation{std::move(memory), larger}), std::memory_order_release);
}

void SpellingCache::insert(std::uint64_t head, std::uint64_t tail) {
  place(table(), head, tail);
  const std::size_t used = used_.fetch_add(1, std::memory_order_relaxed);
  if (2 * used < table().size()) return;
  const std::unique_lock lock(growth_, std::try_to_lock);
  if (lock && 2 * used >= table().size()) add_generation(64 - table().shift + 2);
}

/// Returns the tail, or zero.
template <class Matches>
std::uint64_t SpellingCache::find(Key key, const Matches& matches) const {
  const Table now = table();
  for (std::size_t i = now.home(key), end = i + most_probes; i < end; ++i) {
    const Slot& slot = now.slots[i & (now.size() - 1)];
    const std::uint64_t head = slot.head.load(std::memory_order_acquire);
    if (head == 0) break;
    if (const std::uint64_t tail = slot.tail.load(std::memory_order_relaxed); head == key.head && matches(tail))
      return tail;
  }
  return 0;
}

std::uint32_t SpellingCache::derive(std::string_view spelling, Scratch& scratch) {
  if (scratch.term.size() < lower_case_room(spelling.size())) scratch.term.resize(lower_case_room(spelling.size()));
  const std::size_t length = rules_.make_term(spelling.data(), spelling.size(), scratch.term.data());
  return length == 0 ? stop_term : terms_.intern({scratch.term.data(), length});
}

std::uint32_t SpellingCache::term_of_short(Key key, Scratch& scratch) {
  const std::uint64_t found =
      find(key, [&](std::uint64_t tail) { return static_cast<std::uint32_t>(tail) == key.rest; });
  if (found != 0) return static_cast<std::uint32_t>(found >> 32) - 1;
  std::array<char, inline_bytes + 1> spelling{};
  std::memcpy(spelling.data(), &key.head, sizeof(key.head));
  std::memcpy(spelling.data() + sizeof(key.head), &key.rest, sizeof(key.rest));
  const std::uint32_t term = derive(spelling.data(), scratch);
  insert(key.head, (std::uint64_t{term} + 1) << 32 | key.rest);
  return term;
}

std::uint32_t SpellingCache::term_of_long(std::string_view spelling, Scratch& scratch) {
  // One bit stays clear, so that no head is all ones.
  const Key key{XXH3_64bits(spelling.data(), spelling.size()) << 1 | long_mark, 0};
  const std::uint64_t found = find(key, [&](std::uint64_t tail) {
    return spelling == std::string_view(reinterpret_cast<const char*>(&record_at(tail) + 1), record_at(tail).length);
  });
  if (found != 0) return record_at(found).term;
  auto* record = new (scratch.records.allocate(sizeof(LongRecord) + spelling.size(), alignof(LongRecord)))
      LongRecord{spelling.size(), derive(spelling, scratch)};
  spelling.copy(reinterpret_cast<char*>(record + 1), spelling.size());
  insert(key.head, reinterpret_cast<std::uint64_t>(record));
  return record->term;
}

}  // namespace breakeven::tfidf
