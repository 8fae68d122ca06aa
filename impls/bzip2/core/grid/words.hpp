#pragma once

#include <cstdint>
#include <cstring>

#include "harness/runtime/backend.hpp"

/// Neighbouring threads here work far apart in memory, so each load or store is a transaction of its own. These classes
/// move eight bytes with each.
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
  place = __builtin_assume_aligned(place, sizeof(T));
#endif
  memcpy(place, &value, sizeof value);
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
template <class T>
class WordWriter {
 public:
  BREAKEVEN_HOST_DEVICE explicit WordWriter(void* first) : place_(static_cast<char*>(first)) {}

  BREAKEVEN_HOST_DEVICE void put(T value) {
    word_ = word_ >> bits | std::uint64_t{value} << (64 - bits);
    held_ += sizeof(T);
    place_ += sizeof(T);
    if (reinterpret_cast<std::uintptr_t>(place_) % 8 != 0) return;
    if (held_ < 8) return finish();
    store_aligned(place_ - 8, word_);
    held_ = 0;
  }

  BREAKEVEN_HOST_DEVICE void finish() {
    for (; held_ > 0; held_ -= sizeof(T)) store_aligned(place_ - held_, static_cast<T>(word_ >> (64 - 8 * held_)));
  }

 private:
  static constexpr unsigned bits = 8 * sizeof(T);

  char* place_;
  /// The bytes before `place_` that are not stored yet lie at the top of the word.
  std::uint64_t word_ = 0;
  unsigned held_ = 0;
};

}  // namespace breakeven::bzip2::grid
