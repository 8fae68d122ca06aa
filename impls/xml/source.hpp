#pragma once

#include <functional>
#include <span>

#include "impls/xml/errors.hpp"

namespace breakeven::xml {

/// Receives the next block of a text. The block lasts only for the call.
using Take = std::function<void(std::string_view)>;

/// UTF-8 text that arrives once and in order, as from a pipe. A Feed hands all its bytes to a Take, in blocks that may
/// end anywhere, and then returns.
using Feed = std::function<void(const Take&)>;

/// UTF-8 text that can be read at any place, such as a file. Its functions pass on whatever `read` throws.
struct Source {
  std::uint64_t size = 0;
  /// Fills all of `bytes` with the text from `offset` on.
  std::function<void(std::uint64_t offset, std::span<char> bytes)> read;
  /// The same text, if it lies in memory. The paper's master needs that to keep a tree.
  std::string_view mapped;

  /// Hands the text from `first` on to `take`, in blocks that grow, until the text ends or `take` returns false.
  void read_blocks(std::uint64_t first, const std::function<bool(std::string_view, bool is_last)>& take) const;

  /// Returns a copy of the bytes in [first, end).
  std::string read_range(std::uint64_t first, std::uint64_t end) const;

  /// Returns a Feed of the whole text. It holds a copy of this Source.
  Feed as_feed() const;

  /// Returns the fault with its line and column. It reads all the text before the fault to find them.
  SyntaxError locate(const Fault& fault) const;
};

/// A Source for text in memory, which must outlive it.
Source source_of(std::string_view text);

}  // namespace breakeven::xml
