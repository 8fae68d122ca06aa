#pragma once

#include <cstdint>
#include <cstring>

#include "harness/runtime/backend.hpp"

/// Neighbouring threads here work far apart in memory, so each load or store is a transaction of its own. These classes
/// move at least eight bytes with each.
namespace breakeven::bzip2::grid {

template <class T>
BREAKEVEN_HOST_DEVICE T load_aligned(const void* place) {
#ifdef __CUDA_ARCH__
  place = __builtin_assume_aligned(place, sizeof(T));
#endif
  T value;
  memcpy(&value, place, sizeof value);
  return value;
}

template <class T>
BREAKEVEN_HOST_DEVICE void store_aligned(void* place, T value) {
#ifdef __CUDA_ARCH__
  *static_cast<T*>(place) = value;
#else
  memcpy(place, &value, sizeof value);
#endif
}

/// Returns one element of an array of words.
template <class T>
BREAKEVEN_HOST_DEVICE T element_of(const std::uint64_t* words, std::uint32_t index) {
  return load_aligned<T>(reinterpret_cast<const char*>(words) + std::size_t{index} * sizeof(T));
}

/// Reads the elements of an array of words in order, from any one on.
template <class T>
class WordReader {
 public:
  BREAKEVEN_HOST_DEVICE WordReader(const std::uint64_t* words, std::uint32_t first) : words_(words), at_(first) {
    if (first % in_a_word != 0) word_ = words[first / in_a_word] >> (first % in_a_word * bits);
  }

  BREAKEVEN_HOST_DEVICE T next() {
    if (at_ % in_a_word == 0) word_ = words_[at_ / in_a_word];
    ++at_;
    const auto value = static_cast<T>(word_);
    word_ >>= bits;
    return value;
  }

 private:
  static constexpr unsigned in_a_word = 8 / sizeof(T);
  static constexpr unsigned bits = 8 * sizeof(T);

  const std::uint64_t* words_;
  std::uint32_t at_;
  std::uint64_t word_ = 0;
};

/// Writes elements in order, and touches nothing before or after them. Call finish() after the last.
///
/// It stores whole sectors of 32 bytes. If L2 evicts a part of one, the memory must read the rest before it can write.
template <class T>
class WordWriter {
 public:
  BREAKEVEN_HOST_DEVICE explicit WordWriter(void* first) : place_(static_cast<char*>(first)) {}

  BREAKEVEN_HOST_DEVICE void put(T value) {
    word_ = word_ >> bits | std::uint64_t{value} << (64 - bits);
    held_ += sizeof(T);
    place_ += sizeof(T);
    if (offset_in(8) != 0) return;
    if (held_ < 8) return store_elements();
    if (held_ == sector_bytes && offset_in(sector_bytes) == 0) {
      store_aligned(place_ - 32, TwoWords{earlier_[2], earlier_[1]});
      store_aligned(place_ - 16, TwoWords{earlier_[0], word_});
      held_ = 0;
      return;
    }
    earlier_[2] = earlier_[1];
    earlier_[1] = earlier_[0];
    earlier_[0] = word_;
    if (offset_in(sector_bytes) == 0) finish();
  }

  BREAKEVEN_HOST_DEVICE void finish() {
    const unsigned loose = held_ % 8;
    for (unsigned i = 0; i < 3; ++i) {
      if (i < held_ / 8) store_aligned(place_ - loose - 8 * (i + 1), earlier_[i]);
    }
    held_ = loose;
    store_elements();
  }

 private:
  static constexpr unsigned bits = 8 * sizeof(T);
  static constexpr unsigned sector_bytes = 32;

  struct alignas(16) TwoWords {
    std::uint64_t first;
    std::uint64_t second;
  };

  BREAKEVEN_HOST_DEVICE unsigned offset_in(unsigned bytes) const {
    return static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(place_)) % bytes;
  }

  BREAKEVEN_HOST_DEVICE void store_elements() {
    for (; held_ > 0; held_ -= sizeof(T)) store_aligned(place_ - held_, static_cast<T>(word_ >> (64 - 8 * held_)));
  }

  char* place_;
  /// The bytes before `place_` that are not stored yet: whole words, the latest first, and then the top of `word_`.
  std::uint64_t earlier_[3]{};
  std::uint64_t word_ = 0;
  unsigned held_ = 0;
};

}  // namespace breakeven::bzip2::grid
