#pragma once

#include "impls/xml/core/document.hpp"
#include "impls/xml/core/pieces.hpp"
#include "impls/xml/core/prolog.hpp"
#include "impls/xml/xml.hpp"

namespace breakeven::xml {

/// A document from its root on, piece by piece.
class DocumentStream {
 public:
  /// Without `visit`, the tree is kept. With `place`, which starts at the root, faults become SyntaxErrors.
  DocumentStream(Scanner& scanner, PieceBuffers& buffers, Tree& tree, Document document, const Visit* visit,
                 std::optional<Place> place = {});

  Summary finish();

  /// For input that has broken off. Parses and shows the text that is still held, and returns any fault before the
  /// break.
  std::optional<SyntaxError> flush();

 private:
  void take(const Piece& piece);
  void parse(const Piece& piece);
  void show(const Piece& piece) const;

  Scanner& scanner_;
  Tree& tree_;
  const Visit* visit_;
  std::optional<Place> place_;
  Document document_;
  Summary summary_;
  bool has_failed_ = false;
  bool is_fault_at_end_ = false;

 public:
  Pieces pieces;
};

/// Makes the stream for a document, given its prolog and the place of its root.
using OpenStream = std::function<DocumentStream&(Prolog, Place)>;

/// Reads a feed's prolog, and sends the rest through the stream that `open` makes. If the feed throws an InputError,
/// the text that came before is still shown.
Summary stream_feed(const Feed& feed, const OpenStream& open);

/// Checks a document in full as it is written, and shows it to a function. Entities are not expanded or looked up.
class UnexpandedStream {
 public:
  UnexpandedStream(std::uint64_t root, Place place, Visit visit);

 private:
  std::unique_ptr<Scanner> scanner_ = make_scanner({});
  PieceBuffers buffers_;
  Tree tree_;
  Visit visit_;

 public:
  DocumentStream stream;
};

}  // namespace breakeven::xml
