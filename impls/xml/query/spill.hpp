#pragma once

#include "datasets/io/file.hpp"

namespace breakeven::xml {

/// Bytes that must wait. Beyond a few megabytes they do so in a temporary file, which has no name.
class Spill {
 public:
  std::uint64_t size() const { return on_disk_ + tail_.size(); }
  void append(std::string_view bytes);
  /// Within what one call has appended.
  void overwrite(std::uint64_t at, std::string_view bytes);
  /// Up to `size` bytes, and at least one. They last until the next call.
  std::string_view read(std::uint64_t at, std::uint64_t size);
  void clear();

 private:
  std::shared_ptr<datasets::RegularFile> file_;
  std::uint64_t on_disk_ = 0;
  std::string tail_;
  /// What was last read from the file.
  std::uint64_t block_start_ = 0;
  std::string block_;
};

}  // namespace breakeven::xml
