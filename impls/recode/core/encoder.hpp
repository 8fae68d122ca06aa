#pragma once

#include "harness/runtime/host/interner.hpp"
#include "harness/runtime/host_array.hpp"
#include "impls/recode/merge.hpp"

namespace breakeven::recode {

/// Dictionary-encodes a column as it arrives, on several threads. It keeps each distinct value once, and four bytes for
/// each row.
class Encoder {
 public:
  using Values = std::span<const std::string_view>;

  explicit Encoder(int threads);

  /// Takes the next rows, in parts that the threads share out. Throws an InputError if too many are distinct.
  void add(std::span<const Values> parts);

  /// For each row, a number that stands for its value. The numbers are in no order.
  HostArray<std::uint32_t> numbers;

  struct Sorted {
    /// The values end to end, which the dictionary views.
    HostArray<char> text;
    Dictionary dictionary;
    /// Gives each number its value's place in the dictionary.
    std::vector<std::uint32_t> map;
  };
  Sorted sort(Order order) const;

 private:
  int threads_;
  Interner interner_;
  std::vector<Interner::Writer*> writers_;
  std::size_t last_gain_ = 0;
  std::atomic<bool> has_empty_value_ = false;
};

}  // namespace breakeven::recode
