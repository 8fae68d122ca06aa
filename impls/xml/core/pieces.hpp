#pragma once

#include "impls/xml/core/scanner.hpp"
#include "impls/xml/source.hpp"

namespace breakeven::xml {

/// Returns a place near the end of `text` at which it can be cut into Pieces, whatever follows. The cut splits neither
/// a line break nor a processing instruction's name. `text` begins in the state `inside`. Returns zero if the text is
/// too short to tell.
std::size_t safe_cut(std::string_view text, Inside inside);

/// Cuts streaming text into pieces of the size that a scanner asks for. The buffer grows only for a longer tag or name.
class Pieces {
 public:
  using TakePiece = std::function<void(const Piece&)>;

  /// `take` must move `cursor` to the end of each piece. The text starts there.
  Pieces(PieceBuffers& buffers, Scanner& scanner, const Cursor& cursor, TakePiece take);

  void add(std::string_view bytes);

  /// Reads on to `end`.
  void add(const Source& source, std::uint64_t end);

  /// Hands over the rest. Unless the document ends here, a `<` must follow.
  void finish(bool is_last = true);

 private:
  std::span<char> room(std::uint64_t wanted);
  void resize(std::size_t size);
  void read(const Source& source, std::uint64_t end);
  bool read_while_sending(const Source& source, std::uint64_t end);

  HostArray<char>& buffer_;
  HostArray<char>& spare_;
  Scanner& scanner_;
  const Cursor& cursor_;
  TakePiece take_;
  std::uint64_t offset_;
  std::size_t held_ = 0;
};

}  // namespace breakeven::xml
