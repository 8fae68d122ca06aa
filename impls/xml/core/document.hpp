#pragma once

#include "impls/xml/core/scanner.hpp"

namespace breakeven::xml {

/// What holds for a document as a whole: one root, nothing but comments and processing instructions after it, and
/// nothing left open. Its functions throw a Fault.
class Document {
 public:
  Document(std::uint64_t root_offset, Rules body_rules) : rules(body_rules) { outline.cursor.at = root_offset; }

  /// Reads the root's start tag. With the root in the outline, every scanner finds its end tag unresolved.
  void open(const Piece& piece, Tree& tree);

  /// Reads the next piece, from the root on. After a Fault, the tree holds at least the elements before it.
  void add(const Piece& piece, Scanner& scanner, Tree& tree);

  /// Goes back to the root's end tag, if the outline has passed it, so that the reference reads what follows.
  void rewind_to_epilog();

  /// Reads a piece of the epilog, which is all that follows the root.
  void add_epilog(const Piece& piece);

  /// Checks that the document may end here, and returns its counts.
  Summary finish() const;

  Rules rules;
  Outline outline;

 private:
  UnresolvedTag root_{};
};

}  // namespace breakeven::xml
