#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "datasets/io/byte_stream.hpp"
#include "harness/runtime/names.hpp"

namespace breakeven::datasets {

/// A file of little-endian 32-bit words, read in order. Throws an InputError if it ends inside a word.
class RawWords {
 public:
  RawWords(const std::string& path, Names& notes);

  const std::string& name() const { return bytes_->name(); }

  /// How many it holds, if that is known before they are read.
  std::optional<std::uint64_t> size() const;
  std::uint64_t words_read() const { return offset_ / sizeof(std::uint32_t); }

  /// Returns how many it has read, which is fewer than asked only at the end.
  std::size_t read(std::span<std::uint32_t> words, int threads);
  std::vector<std::uint32_t> read_up_to(std::size_t most = SIZE_MAX);

 private:
  void require_whole_words(std::uint64_t bytes) const;

  Stream bytes_;
  std::uint64_t offset_ = 0;
};

}  // namespace breakeven::datasets
