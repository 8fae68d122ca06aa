#pragma once

#include <bit>
#include <cstdint>
#include <string>

#include "harness/runtime/error.hpp"
#include "harness/runtime/files.hpp"

namespace breakeven::recode {

static_assert(std::endian::native == std::endian::little, "raw arrays are mapped as they are");

/// A file of little-endian 32-bit words, mapped read-only.
class RawWords {
 public:
  explicit RawWords(const std::filesystem::path& path) : file_(path) {
    if (file_.bytes().size() % sizeof(std::uint32_t) == 0) return;
    throw InputError(path.string() + ": its " + std::to_string(file_.bytes().size()) +
                     " bytes are not a whole number of 32-bit words; the last starts at offset " +
                     std::to_string(words().size_bytes()));
  }

  std::span<const std::uint32_t> words() const { return file_.as<std::uint32_t>(); }

 private:
  MappedFile file_;
};

}  // namespace breakeven::recode
