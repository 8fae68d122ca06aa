#pragma once

#include <atomic>
#include <deque>
#include <memory_resource>
#include <shared_mutex>
#include <span>
#include <string_view>
#include <vector>

#include "harness/runtime/host_buffer.hpp"

namespace breakeven {

/// A string with its number. Its bytes follow the record in memory.
struct alignas(8) Interned {
  std::uint64_t length;
  std::uint32_t hash;
  std::uint32_t number;

  static Interned* make(std::pmr::memory_resource& memory, std::string_view text, std::uint32_t hash,
                        std::uint32_t number);
  std::string_view text() const { return {reinterpret_cast<const char*>(this + 1), length}; }
};

std::uint64_t quick_hash(std::string_view text);

/// Stores `value` if the word is still `seen`, as a compare-and-swap does. If no other thread shares the word, a plain
/// store does the job, and spares a locked instruction that would wait for all earlier stores.
inline bool claim(std::atomic<std::uint64_t>& word, std::uint64_t& seen, std::uint64_t value, bool is_shared) {
  if (is_shared) return word.compare_exchange_strong(seen, value);
  word.store(value, std::memory_order_relaxed);
  return true;
}

/// Gives each distinct string a number. Threads add to it side by side, and wait only while it grows.
class Interner {
 public:
  static constexpr std::size_t largest_batch = 1024;
  /// The number of the empty string. Others count from 1, roughly as they first appear, so common ones lie together.
  static constexpr std::uint32_t empty_number = 0;

  /// Near `most` strings, which must be below 2^32, it throws an InputError with the message `refusal`.
  Interner(std::size_t most, const char* refusal) : most_(most), refusal_(refusal) {}

  /// One thread's records, and the range of numbers that it may give out.
  struct alignas(64) Writer {
    std::pmr::monotonic_buffer_resource memory;
    std::vector<const Interned*> records;
    std::uint32_t next_number = 0;
    std::uint32_t end_number = 0;
  };

  Writer& add_writer() {
    is_shared_ = !writers_.empty();
    return writers_.emplace_back();
  }

  bool is_shared() const { return is_shared_; }

  /// Forgets everything, but keeps its size.
  void clear(int threads);

  /// Makes room for so many more strings, on all threads, while none interns. Else one grows it while the others wait.
  void reserve(std::size_t more, int threads);

  /// Numbers a batch of strings, so that their cache misses overlap.
  void intern(std::span<const std::string_view> strings, std::uint32_t* numbers, Writer& writer);

  /// Returns a bound that is above every number in use.
  std::uint32_t size() const { return size_.load(std::memory_order_relaxed); }

  /// Lists the strings by their numbers, with an empty string for a number that is not in use.
  void list_strings(std::vector<std::string_view>& strings, int threads) const;

 private:
  /// A record's address in the low 48 bits, and above them 16 bits of its hash, which spare most looks at the record.
  using Slot = std::atomic<std::uint64_t>;

  std::size_t home(std::uint32_t hash) const { return __uint128_t{hash} * slots_.size() >> 32; }
  void grow(std::size_t strings, int threads);
  std::uint32_t intern_one(std::string_view string, std::uint32_t hash, Writer& writer);

  std::size_t most_;
  const char* refusal_;
  HostBuffer memory_;
  std::span<Slot> slots_;
  std::deque<Writer> writers_;
  bool is_shared_ = false;
  alignas(64) std::atomic<std::uint32_t> size_{1};
  alignas(64) std::shared_mutex growth_;
};

/// Zeroes a table on all threads.
void wipe(const HostBuffer& memory, int threads);

}  // namespace breakeven
