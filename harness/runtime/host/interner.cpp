#include "harness/runtime/host/interner.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <bit>
#include <cstring>
#include <mutex>

#include "harness/runtime/error.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven {
namespace {

// A thread takes this many numbers at a time, so that threads do not queue at the counter.
constexpr std::uint32_t numbers_at_a_time = 64;
constexpr int address_bits = 48;

std::uint64_t slot_for(const Interned* record) {
  return std::uint64_t{record->hash} << address_bits | reinterpret_cast<std::uint64_t>(record);
}

const Interned* record_in(std::uint64_t slot) {
  const std::uint64_t address = slot & ((std::uint64_t{1} << address_bits) - 1);
  return reinterpret_cast<const Interned*>(address);  // NOLINT(performance-no-int-to-ptr)
}

bool may_hold(std::uint64_t slot, std::uint32_t hash) { return slot >> address_bits == (hash & 0xffff); }

}  // namespace

std::uint64_t quick_hash(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

void wipe(const HostBuffer& memory, int threads) {
  const auto piece = [&](std::size_t first, std::size_t count) { std::memset(memory.data() + first, 0, count); };
  parallel_for(memory.size(), 1 << 18, piece, threads);
}

Interned* Interned::make(std::pmr::memory_resource& memory, std::string_view text, std::uint32_t hash,
                         std::uint32_t number) {
  auto* record =
      new (memory.allocate(sizeof(Interned) + text.size(), alignof(Interned))) Interned{text.size(), hash, number};
  text.copy(reinterpret_cast<char*>(record + 1), text.size());
  return record;
}

void Interner::clear(int threads) {
  wipe(memory_, threads);
  for (Writer& writer : writers_) {
    writer.memory.release();
    writer.records.clear();
    writer.next_number = writer.end_number = 0;
  }
  size_ = 1;
}

void Interner::grow(std::size_t strings, int threads) {
  const std::unique_lock lock(growth_);
  if (2 * strings <= slots_.size()) return;
  memory_ = HostBuffer(std::bit_ceil((threads > 1 ? 2 : 4) * strings) * sizeof(Slot), threads);
  slots_ = memory_.as<Slot>();
  const auto enter = [&](std::size_t writer, std::size_t) {
    const std::vector<const Interned*>& records = writers_[writer].records;
    for (std::size_t k = 0; k < records.size(); ++k) {
      constexpr std::size_t records_ahead = 16;
      if (k + records_ahead < records.size()) __builtin_prefetch(&slots_[home(records[k + records_ahead]->hash)]);
      for (std::size_t i = home(records[k]->hash);; i = (i + 1) & (slots_.size() - 1)) {
        std::uint64_t slot = slots_[i].load(std::memory_order_relaxed);
        if (slot == 0 && claim(slots_[i], slot, slot_for(records[k]), threads > 1)) break;
      }
    }
  };
  parallel_for(writers_.size(), 1, enter, threads);
}

void Interner::reserve(std::size_t more, int threads) {
  const std::size_t strings = size() + more + writers_.size() * largest_batch;
  if (2 * strings > slots_.size()) grow(strings, threads);
}

void Interner::intern(std::span<const std::string_view> strings, std::uint32_t* numbers, Writer& writer) {
  // Every thread may be adding a batch at this moment.
  const auto most_strings = [&] { return size() + writers_.size() * largest_batch; };
  if (most_strings() > most_) throw InputError(refusal_);
  std::shared_lock lock(growth_);
  while (2 * most_strings() > slots_.size()) {
    lock.unlock();
    grow(most_strings(), 1);
    lock.lock();
  }
  std::array<std::uint32_t, largest_batch> hashes;
  for (std::size_t i = 0; i < strings.size(); ++i) {
    hashes[i] = static_cast<std::uint32_t>(quick_hash(strings[i]));
    __builtin_prefetch(&slots_[home(hashes[i])]);
  }
  for (std::size_t i = 0; i < strings.size(); ++i) {
    std::uint64_t slot = 0;
    for (std::size_t at = home(hashes[i]);; at = (at + 1) & (slots_.size() - 1)) {
      slot = slots_[at].load(std::memory_order_relaxed);
      if (slot == 0 || may_hold(slot, hashes[i])) break;
    }
    if (slot == 0) continue;
    // A record often reaches into a second cache line.
    __builtin_prefetch(record_in(slot));
    __builtin_prefetch(record_in(slot + sizeof(Interned) + std::min<std::size_t>(strings[i].size(), 48)));
  }
  for (std::size_t i = 0; i < strings.size(); ++i)
    numbers[i] = strings[i].empty() ? empty_number : intern_one(strings[i], hashes[i], writer);
}

std::uint32_t Interner::intern_one(std::string_view string, std::uint32_t hash, Writer& writer) {
  for (std::size_t i = home(hash);; i = (i + 1) & (slots_.size() - 1)) {
    std::uint64_t slot = slots_[i].load(std::memory_order_acquire);
    if (slot == 0) {
      if (writer.next_number == writer.end_number) {
        writer.next_number = size_.fetch_add(numbers_at_a_time, std::memory_order_relaxed);
        writer.end_number = writer.next_number + numbers_at_a_time;
      }
      const Interned* record = Interned::make(writer.memory, string, hash, writer.next_number);
      if (claim(slots_[i], slot, slot_for(record), is_shared())) {
        writer.records.push_back(record);
        return writer.next_number++;
      }
    }
    if (may_hold(slot, hash) && record_in(slot)->text() == string) return record_in(slot)->number;
  }
}

void Interner::list_strings(std::vector<std::string_view>& strings, int threads) const {
  strings.resize(size());
  strings[empty_number] = {};
  const auto collect = [&](std::size_t index, std::size_t) {
    const Writer& writer = writers_[index];
    for (const Interned* record : writer.records) strings[record->number] = record->text();
    std::fill(strings.begin() + writer.next_number, strings.begin() + writer.end_number, std::string_view());
  };
  parallel_for(writers_.size(), 1, collect, threads);
}

}  // namespace breakeven
