#include "impls/tfidf/cpu/tuned_spellings.hpp"

#include <cstring>
#include <utility>

namespace breakeven::tfidf {
namespace {

constexpr int first_table_bits = 14;
/// A table grows fourfold up to this size, and then only twofold, since its empty slots would crowd the caches.
constexpr int cached_table_bits = 18;
constexpr std::size_t most_probes = 64;
constexpr std::uint64_t long_mark = std::uint64_t{0xff} << 56;

bool is_long(std::uint64_t head) { return head >= long_mark; }

/// Makes a spelling's term at `text`, which has the usual room for it, and moves `text` past the term. The rare term
/// that needs more room goes to `spare` memory. The usual spelling, short and all small letters, takes a short cut.
std::string_view make_term(const TermRulesView& rules, const Lookup& lookup, char*& text,
                           std::pmr::memory_resource& spare) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  const auto only_letters = [](std::uint64_t bytes) {
    // A key's bytes are small letters (011xxxxx), padding (zero), digits (0011xxxx), capitals or underscores
    // (010xxxxx), or not ASCII (1xxxxxxx).
    const std::uint64_t not_ascii = bytes & 0x80 * ones;
    const std::uint64_t others = (bytes << 1 ^ bytes) & 0x40 * ones;  // where bits 5 and 6 differ
    return (not_ascii | others) == 0;
  };
  const auto keep = [&text](std::size_t length) {
    return std::string_view(std::exchange(text, text + length), length);
  };
  const std::size_t bytes = lookup.spelling.size();
  if (only_letters(lookup.key.head) && only_letters(lookup.key.rest)) {
    std::memcpy(text, &lookup.key, SpellingKey::inline_bytes);
    if (rules.is_stop_word(text, bytes)) return keep(0);
    return keep(rules.stems ? Porter::stem(text, bytes) : bytes);
  }

  const char* token = lookup.spelling.data();
  const char* at = token;
  const std::size_t length = take_token(rules.alphabet, at, token + bytes, text);
  if (length <= usual_room(bytes)) return keep(rules.make_term(text, length));
  auto* word = static_cast<char*>(spare.allocate(length, 1));
  fold_token(rules.alphabet, token, at, word, length);
  return {word, rules.make_term(word, length)};
}

}  // namespace

inline bool SpellingCache::Table::find(Lookup& lookup) const {
  for (std::size_t probe = 0; probe < most_probes; ++probe) {
    const Slot& held = slot(lookup.key, probe);
    const std::uint64_t head = held.head.load(std::memory_order_acquire);
    if (head != lookup.key.head) {
      if (head == 0) break;
      continue;
    }
    const std::uint64_t tail = held.tail.load(std::memory_order_relaxed);
    if (is_long(head)) {
      const auto* record = reinterpret_cast<const Interned*>(tail);  // NOLINT(performance-no-int-to-ptr)
      lookup.term = record->number;
      if (record->text() == lookup.spelling) return true;
    } else {
      lookup.term = static_cast<std::uint32_t>(tail >> 32) - 1;
      if (static_cast<std::uint32_t>(tail) == lookup.key.rest) return true;
    }
  }
  return false;
}

/// Writing the tail claims a slot, and writing the head then shows it to readers. Returns false if it adds nothing.
inline bool SpellingCache::Table::insert(std::uint64_t head, std::uint64_t tail, bool is_shared) const {
  const SpellingKey key{head, is_long(head) ? 0 : static_cast<std::uint32_t>(tail)};
  for (std::size_t probe = 0; probe < most_probes; ++probe) {
    Slot& held = slot(key, probe);
    std::uint64_t other = held.tail.load(std::memory_order_relaxed);
    if (other == 0 && claim(held.tail, other, tail, is_shared)) {
      held.head.store(head, std::memory_order_release);
      return true;
    }
    if (held.head.load(std::memory_order_relaxed) == head && (other == tail || is_long(head))) break;
  }
  return false;
}

void SpellingCache::clear(int threads) {
  terms_.clear(threads);
  used_ = 0;
  if (tables_.empty()) return add_table(first_table_bits);
  tables_.erase(tables_.begin(), tables_.end() - 1);
  current_ = &tables_.back();
  wipe(tables_.back().memory, threads);
}

/// Copies the entries to a new table of 2^`bits` slots. Other threads carry on with the old table meanwhile.
void SpellingCache::add_table(int bits) {
  Table larger{HostBuffer(sizeof(Slot) << bits, 1), bits};
  for (const Slot& slot : tables_.empty() ? std::span<Slot>() : tables_.back().memory.as<Slot>()) {
    const std::uint64_t head = slot.head.load(std::memory_order_acquire);
    if (head != 0) larger.insert(head, slot.tail.load(std::memory_order_relaxed), false);
  }
  current_.store(&tables_.emplace_back(std::move(larger)), std::memory_order_release);
}

void SpellingCache::resolve(std::span<Lookup> lookups, Reader& reader) {
  const Table& table = *current_.load(std::memory_order_acquire);
  for (Lookup& lookup : lookups) {
    if (lookup.spelling.size() > SpellingKey::inline_bytes)
      lookup.key = {quick_hash(lookup.spelling) << 1 | long_mark, 0};
    __builtin_prefetch(&table.slot(lookup.key, 0));
  }
  reader.unknown.clear();
  for (Lookup& lookup : lookups) {
    if (!table.find(lookup)) reader.unknown.push_back(&lookup);
  }
  if (!reader.unknown.empty()) learn(reader);
}

/// Makes the terms of the spellings that the table lacks, and adds those to it.
void SpellingCache::learn(Reader& reader) {
  std::size_t bytes = SpellingKey::inline_bytes;
  for (const Lookup* lookup : reader.unknown) bytes += usual_room(lookup->spelling.size());
  if (bytes > reader.text.size()) reader.text.resize(bytes);
  reader.terms.clear();
  for (char* text = reader.text.data(); const Lookup* lookup : reader.unknown)
    reader.terms.push_back(make_term(rules_, *lookup, text, reader.writer.memory));
  reader.numbers.resize(reader.terms.size());
  terms_.intern(reader.terms, reader.numbers.data(), reader.writer);

  const Table& table = *current_.load(std::memory_order_acquire);
  std::size_t added = 0;
  for (std::size_t i = 0; Lookup * lookup : reader.unknown) {
    lookup->term = reader.numbers[i++];
    const std::uint64_t tail =
        is_long(lookup->key.head)
            ? reinterpret_cast<std::uint64_t>(Interned::make(reader.writer.memory, lookup->spelling, 0, lookup->term))
            : (std::uint64_t{lookup->term} + 1) << 32 | lookup->key.rest;
    added += static_cast<std::size_t>(table.insert(lookup->key.head, tail, terms_.is_shared()));
  }
  if (2 * (used_ += added) < table.size()) return;
  const std::unique_lock lock(growth_, std::try_to_lock);
  if (lock && &table == &tables_.back()) add_table(table.bits + (table.bits < cached_table_bits ? 2 : 1));
}

}  // namespace breakeven::tfidf
