#pragma once

#include "impls/xml/cpu/tuned_check.hpp"

namespace breakeven::xml {

/// The tuned CPU code: reads the markup that starts within one chunk of a piece.
struct ChunkReader {
  struct Open {
    const char* name;
    std::uint64_t id;
    std::size_t name_size;
  };

  /// Reads from `from` on to the offset `end`, and appends to `tree`. The ids go on from those of `before`. If that
  /// is null they start at 0, and need a Renumbering. Returns false if the text breaks the rules.
  bool read(const Piece& piece, Rules rules, Cursor from, std::uint64_t end, const Outline* before, Tree& tree);

  /// The outline of the chunk that was read last.
  Outline outline;
  /// The open elements. The first entry is a stand-in for whatever encloses the others.
  std::vector<Open> stack;
  ChunkChecker checker;
};

/// Where a section's closer starts within [at, end) of the text, or `end`.
std::size_t find_closer(std::string_view text, std::size_t at, std::size_t end, Inside inside);

}  // namespace breakeven::xml
