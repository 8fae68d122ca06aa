#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <memory_resource>
#include <mutex>

#include "harness/runtime/host_buffer.hpp"
#include "impls/tfidf/term_rules.hpp"

namespace breakeven::tfidf {

/// Terms are numbered from 1 as they first appear, so that common ones lie close together.
inline constexpr std::uint32_t stop_term = 0;

/// The distinct terms, exactly. Any thread may add to it.
class TermSet {
 public:
  void clear();
  std::uint32_t intern(std::string_view term);

  /// One more than the highest number.
  std::uint32_t size() const { return size_.load(std::memory_order_relaxed); }

  /// By number. Valid until the next change.
  std::vector<std::string_view> terms(int threads) const;

 private:
  struct Slot {
    std::uint32_t hash;
    std::uint32_t number;  ///< 0 in a free slot
    std::uint64_t offset;  ///< of its text, which a zero ends
  };
  struct alignas(64) Shard {
    std::mutex mutex;
    std::vector<Slot> slots;
    std::size_t used = 0;
    std::string text;
  };

  std::array<Shard, 256> shards_;
  alignas(64) std::atomic<std::uint32_t> size_{1};
};

/// Maps each spelling, with ASCII folded to lower case, to its term, so that it is stemmed once. Threads read it
/// without locks. It is only a cache: what a race loses is worked out again.
class SpellingCache {
 public:
  static constexpr std::size_t inline_bytes = 12;

  /// A short spelling is its own key, padded with zeros. A long one has a hash as its head, under a byte that UTF-8
  /// lacks.
  struct Key {
    std::uint64_t head;
    std::uint32_t rest;
  };

  /// The tail holds the key's rest and, above it, the term plus one; for a long spelling, the address of its record.
  struct alignas(16) Slot {
    std::atomic<std::uint64_t> head;
    std::atomic<std::uint64_t> tail;
  };

  struct Table {
    Slot* slots;
    int shift;

    std::size_t size() const { return std::size_t{1} << (64 - shift); }
    std::size_t home(Key key) const {
      const auto product = __uint128_t{key.head ^ 0x9e3779b97f4a7c15} * (key.rest ^ 0xd6e8feb86659fd93);
      return (static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64)) >> shift;
    }
  };

  /// What one thread needs in order to add spellings. It must last as long as they do.
  struct Scratch {
    std::pmr::monotonic_buffer_resource records;
    std::string term;
  };

  explicit SpellingCache(TermRules rules) : rules_(rules) {}

  /// Forgets everything, but keeps its size.
  void clear(int threads);

  /// Stays readable until the next clear(), though a larger one may replace it.
  Table table() const { return current_.load(std::memory_order_acquire)->table; }

  std::uint32_t term_of_short(Key key, Scratch& scratch);
  std::uint32_t term_of_long(std::string_view spelling, Scratch& scratch);

  const TermSet& terms() const { return terms_; }
  const TermRules& rules() const { return rules_; }

 private:
  struct Generation {
    HostBuffer memory;
    Table table;
  };

  template <class Matches>
  std::uint64_t find(Key key, const Matches& matches) const;
  std::uint32_t derive(std::string_view spelling, Scratch& scratch);
  void insert(std::uint64_t head, std::uint64_t tail);
  void add_generation(int bits);

  TermRules rules_;
  std::deque<Generation> generations_;
  std::atomic<const Generation*> current_{nullptr};
  alignas(64) std::atomic<std::size_t> used_{0};
  std::mutex growth_;
  TermSet terms_;
};

}  // namespace breakeven::tfidf
