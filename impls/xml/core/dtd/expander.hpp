#pragma once

#include "impls/xml/core/document_stream.hpp"

namespace breakeven::xml {

/// Rewrites a document as one with the same tree and text, but no prolog: entities expanded, defaults filled in, values
/// normalised. References to external and to unknown entities stay as they are written. The document is checked in
/// full, so what comes out is well-formed.
class Expander {
 public:
  /// `place` is that of the root. `take` gets the new text.
  Expander(Prolog prolog, Place place, Take take);

  /// Takes the document from its root on.
  DocumentStream& input() { return input_.stream; }

 private:
  void write_part(const Part& part);
  /// These take text that has been checked. Those that take a position in it return where to go on.
  void write_content(const Piece& piece, Inside& inside);
  std::size_t write_markup(const Piece& piece, std::size_t start, Inside& inside);
  std::size_t write_start_tag(const Piece& piece, std::size_t start);
  std::size_t write_reference(const Piece& piece, std::size_t start);
  void write_text(std::string_view text);

  void flush();

  Dtd dtd_;
  Take take_;
  std::string output_;
  /// Of the document's own text. An entity starts and ends in content.
  Inside inside_ = Inside::content;
  std::size_t depth_ = 0;
  UnexpandedStream input_;
};

/// Throws a SyntaxError.
std::string expand(const Feed& feed);

}  // namespace breakeven::xml
