#pragma once

#include <mutex>

#include "harness/runtime/host/interner.hpp"
#include "impls/tfidf/core/term_rules.hpp"

namespace breakeven::tfidf {

/// The number of every stop word, whose term is empty.
inline constexpr std::uint32_t stop_term = Interner::empty_number;

/// The key of a spelling, which is a token as it is written, but with ASCII in lower case. A short spelling is its own
/// key, padded with zeros. A long one has a hash as its head, whose top byte is 0xff, which UTF-8 never has. That hash
/// is even, so the head is never all ones.
struct SpellingKey {
  static constexpr std::size_t inline_bytes = 12;

  std::uint64_t head;
  std::uint32_t rest;

  /// The hash's high bits are better mixed than its low ones.
  std::uint64_t hash() const { return (head ^ head >> 29 ^ rest * 0xd6e8feb86659fd93) * 0x9e3779b97f4a7c15; }
};

/// A spelling whose term is wanted. The caller fills in a short spelling's key, and resolve() a long one's.
struct Lookup {
  std::string_view spelling;
  SpellingKey key;
  std::uint32_t term;
};

/// Maps each spelling to its term, so that it is stemmed only once. Threads read it without locks. It is only a cache,
/// so an entry that is lost in a race is worked out again.
class SpellingCache {
 public:
  /// One thread's buffers.
  struct Reader {
    Interner::Writer& writer;
    std::vector<Lookup*> unknown;
    std::vector<char> text;
    std::vector<std::string_view> terms;
    std::vector<std::uint32_t> numbers;
  };

  explicit SpellingCache(TermRulesView rules) : rules_(rules) {}

  Reader add_reader() { return {terms_.add_writer()}; }

  /// Forgets everything, but keeps its size.
  void clear(int threads);

  /// Finds the terms of up to Interner::largest_batch spellings.
  void resolve(std::span<Lookup> lookups, Reader& reader);

  Interner& terms() { return terms_; }
  const TermRulesView& rules() const { return rules_; }

 private:
  /// For a short spelling, the tail has the term plus one in its high half, and the key's rest in its low half. For a
  /// long one, it is the address of a Interned with the spelling. Neither is ever zero, which marks a free slot.
  struct alignas(16) Slot {
    std::atomic<std::uint64_t> head;
    std::atomic<std::uint64_t> tail;
  };

  /// A table stays readable until the next clear(), even after a larger one has replaced it.
  struct Table {
    HostBuffer memory;
    int bits;

    std::size_t size() const { return std::size_t{1} << bits; }
    Slot& slot(SpellingKey key, std::size_t probe) const {
      return memory.as<Slot>()[((key.hash() >> (64 - bits)) + probe) & (size() - 1)];
    }
    bool find(Lookup& lookup) const;
    bool insert(std::uint64_t head, std::uint64_t tail, bool is_shared) const;
  };

  void learn(Reader& reader);
  void add_table(int bits);

  TermRulesView rules_;
  std::deque<Table> tables_;
  std::atomic<const Table*> current_{nullptr};
  alignas(64) std::atomic<std::size_t> used_{0};
  std::mutex growth_;
  Interner terms_{std::size_t{1} << 30, "the corpus has more than 2^30 terms"};
};

}  // namespace breakeven::tfidf
