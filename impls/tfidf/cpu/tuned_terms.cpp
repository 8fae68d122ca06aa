#include "impls/tfidf/cpu/tuned_terms.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <bit>
#include <cstring>
#include <mutex>

#include "harness/runtime/error.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::tfidf {
namespace {

// A thread takes this many numbers at a time, so that threads do not queue at the counter.
constexpr std::uint32_t numbers_at_a_time = 64;
constexpr int address_bits = 48;

std::uint64_t slot_for(const TermRecord* record) {
  return std::uint64_t{record->hash} << address_bits | reinterpret_cast<std::uint64_t>(record);
}

const TermRecord* record_in(std::uint64_t slot) {
  const std::uint64_t address = slot & ((std::uint64_t{1} << address_bits) - 1);
  return reinterpret_cast<const TermRecord*>(address);  // NOLINT(performance-no-int-to-ptr)
}

bool may_hold(std::uint64_t slot, std::uint32_t hash) { return slot >> address_bits == (hash & 0xffff); }

}  // namespace

std::uint64_t quick_hash(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

void wipe(const HostBuffer& memory, int threads) {
  const auto piece = [&](std::size_t first, std::size_t count) { std::memset(memory.data() + first, 0, count); };
  parallel_for(memory.size(), 1 << 18, piece, threads);
}

TermRecord* TermRecord::make(std::pmr::memory_resource& memory, std::string_view text, std::uint32_t hash,
                             std::uint32_t term) {
  auto* record =
      new (memory.allocate(sizeof(TermRecord) + text.size(), alignof(TermRecord))) TermRecord{text.size(), hash, term};
  text.copy(reinterpret_cast<char*>(record + 1), text.size());
  return record;
}

void TermSet::clear(int threads) {
  wipe(memory_, threads);
  for (Writer& writer : writers_) {
    writer.memory.release();
    writer.records.clear();
    writer.next_number = writer.end_number = 0;
  }
  size_ = 1;
}

void TermSet::grow(std::size_t terms) {
  const std::unique_lock lock(growth_);
  if (2 * terms <= slots_.size()) return;
  if (terms > std::size_t{1} << 30) throw InputError("the corpus has more than 2^30 terms");
  memory_ = HostBuffer(std::bit_ceil(4 * terms) * sizeof(Slot), 1);
  slots_ = memory_.as<Slot>();
  for (const Writer& writer : writers_) {
    for (const TermRecord* record : writer.records) {
      std::size_t i = home(record->hash);
      while (slots_[i].load(std::memory_order_relaxed) != 0) i = (i + 1) & (slots_.size() - 1);
      slots_[i].store(slot_for(record), std::memory_order_relaxed);
    }
  }
}

void TermSet::intern(std::span<const std::string_view> terms, std::uint32_t* numbers, Writer& writer) {
  // Every thread may be adding a batch at this moment.
  const auto most_terms = [&] { return size() + writers_.size() * largest_batch; };
  std::shared_lock lock(growth_);
  while (2 * most_terms() > slots_.size()) {
    lock.unlock();
    grow(most_terms());
    lock.lock();
  }
  std::array<std::uint32_t, largest_batch> hashes;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    hashes[i] = static_cast<std::uint32_t>(quick_hash(terms[i]));
    __builtin_prefetch(&slots_[home(hashes[i])]);
  }
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const std::uint64_t slot = slots_[home(hashes[i])].load(std::memory_order_relaxed);
    __builtin_prefetch(may_hold(slot, hashes[i]) ? record_in(slot) : static_cast<const void*>(numbers));
  }
  for (std::size_t i = 0; i < terms.size(); ++i)
    numbers[i] = terms[i].empty() ? stop_term : intern_one(terms[i], hashes[i], writer);
}

std::uint32_t TermSet::intern_one(std::string_view term, std::uint32_t hash, Writer& writer) {
  for (std::size_t i = home(hash);; i = (i + 1) & (slots_.size() - 1)) {
    std::uint64_t slot = slots_[i].load(std::memory_order_acquire);
    if (slot == 0) {
      if (writer.next_number == writer.end_number) {
        writer.next_number = size_.fetch_add(numbers_at_a_time, std::memory_order_relaxed);
        writer.end_number = writer.next_number + numbers_at_a_time;
      }
      const TermRecord* record = TermRecord::make(writer.memory, term, hash, writer.next_number);
      if (claim(slots_[i], slot, slot_for(record), is_shared())) {
        writer.records.push_back(record);
        return writer.next_number++;
      }
    }
    if (may_hold(slot, hash) && record_in(slot)->text() == term) return record_in(slot)->term;
  }
}

std::vector<std::string_view> TermSet::terms(int threads) const {
  std::vector<std::string_view> terms(size());
  const auto collect = [&](std::size_t writer, std::size_t) {
    for (const TermRecord* record : writers_[writer].records) terms[record->term] = record->text();
  };
  parallel_for(writers_.size(), 1, collect, threads);
  return terms;
}

}  // namespace breakeven::tfidf
