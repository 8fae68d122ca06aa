#pragma once

#include <functional>
#include <span>

#include "impls/xml/errors.hpp"

namespace breakeven::xml {

using Take = std::function<void(std::string_view)>;

/// UTF-8 text that arrives once, in order: it hands all its bytes to a Take.
using Feed = std::function<void(const Take&)>;

/// UTF-8 text that can be read at any place, such as a file.
struct Source {
  std::uint64_t size = 0;
  std::function<void(std::uint64_t offset, std::span<char> bytes)> read;
  /// The same text, if it is mapped into memory. The paper's readers share out a whole document that way.
  std::string_view mapped;

  /// Hands over blocks from `first` on, small ones first, until `take` returns false. The last block is marked.
  void read_blocks(std::uint64_t first, const std::function<bool(std::string_view, bool is_last)>& take) const;

  std::string read_range(std::uint64_t first, std::uint64_t end) const;
  Feed as_feed() const;

  /// The line and column of a fault, which it reads all earlier text to find.
  SyntaxError locate(const Fault& fault) const;
};

Source source_of(std::string_view text);

}  // namespace breakeven::xml
