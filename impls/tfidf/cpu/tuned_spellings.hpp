#pragma once

#include <mutex>

#include "impls/tfidf/core/term_rules.hpp"
#include "impls/tfidf/cpu/tuned_terms.hpp"

namespace breakeven::tfidf {

/// A spelling with ASCII folded to lower case. A short one is its own key, padded with zeros. A long one has a hash as
/// its head, under a byte that UTF-8 lacks, and never all ones.
struct SpellingKey {
  static constexpr std::size_t inline_bytes = 12;

  std::uint64_t head;
  std::uint32_t rest;

  /// Its high bits are the good ones.
  std::uint64_t hash() const { return (head ^ head >> 29 ^ rest * 0xd6e8feb86659fd93) * 0x9e3779b97f4a7c15; }
};

/// A spelling whose term is wanted. The key is for a short one; resolve() makes that of a long one.
struct Lookup {
  std::string_view spelling;
  SpellingKey key;
  std::uint32_t term;
};

/// Maps each spelling to its term, so that it is stemmed once. Threads read it without locks. It is only a cache: what
/// a race loses is worked out again.
class SpellingCache {
 public:
  /// One thread's part.
  struct Reader {
    TermSet::Writer& writer;
    std::vector<Lookup*> unknown;
    std::vector<char> text;
    std::vector<std::string_view> terms;
    std::vector<std::uint32_t> numbers;
  };

  explicit SpellingCache(TermRules rules) : rules_(rules) {}

  Reader add_reader() { return {terms_.add_writer()}; }

  /// Forgets everything, but keeps its size.
  void clear(int threads);

  /// Finds the terms of up to TermSet::largest_batch spellings.
  void resolve(std::span<Lookup> lookups, Reader& reader);

  const TermSet& terms() const { return terms_; }
  const TermRules& rules() const { return rules_; }

 private:
  /// The tail holds the key's rest and, above it, the term plus one; for a long spelling, the address of a record.
  struct alignas(16) Slot {
    std::atomic<std::uint64_t> head;
    std::atomic<std::uint64_t> tail;
  };

  /// Stays readable until the next clear(), though a larger one may replace it.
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

  TermRules rules_;
  std::deque<Table> tables_;
  std::atomic<const Table*> current_{nullptr};
  alignas(64) std::atomic<std::size_t> used_{0};
  std::mutex growth_;
  TermSet terms_;
};

}  // namespace breakeven::tfidf
