#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "harness/os/files.hpp"

namespace breakeven::datasets {

/// A regular file that is read at any place, from any thread. It is not mapped: a mapped file that another program
/// shortens ends the process with a signal, where this gives an error.
class RegularFile {
 public:
  RegularFile(std::string name, Descriptor descriptor, std::uint64_t size)
      : name_(std::move(name)), descriptor_(std::move(descriptor)), size_(size) {}

  /// An empty file in $TMPDIR. It has no name there, so it goes away however the process ends.
  static std::shared_ptr<RegularFile> temporary();

  const std::string& name() const { return name_; }
  /// The size that it had when it was opened, and what has been written beyond that.
  std::uint64_t size() const { return size_; }

  /// Fills all of `bytes`. Throws an InputError if the file has become too short for that.
  void read_at(std::uint64_t offset, std::span<char> bytes, int threads = 1) const;

  /// These are for a temporary file.
  void write_at(std::uint64_t offset, std::string_view bytes);
  void append(std::string_view bytes) { write_at(size_, bytes); }

 private:
  std::string name_;
  Descriptor descriptor_;
  std::uint64_t size_;
};

}  // namespace breakeven::datasets
