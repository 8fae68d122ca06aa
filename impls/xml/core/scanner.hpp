#pragma once

#include <functional>
#include <memory>

#include "impls/xml/core/outline.hpp"
#include "impls/xml/options.hpp"

namespace breakeven::xml {

/// One backend's way to read a piece.
class Scanner {
 public:
  virtual ~Scanner() = default;

  /// Reads from the outline's cursor to the piece's end, appends the elements to `tree` and extends the outline. If
  /// the text breaks the rules it returns false, and the outline ends somewhere before the first fault.
  virtual bool scan(const Piece& piece, Rules rules, Outline& outline, Tree& tree) = 0;

  /// Starts to send a piece to the GPU, and runs `work`, in which a scan of the piece finds it there.
  virtual void while_sending(const Piece& /*piece*/, const std::function<void()>& work) { work(); }

  static constexpr std::size_t default_piece_bytes = std::size_t{8} << 20;

  /// For streaming: the size of piece that suits this backend, and whether it sends pieces to a GPU.
  std::size_t piece_bytes = default_piece_bytes;
  bool sends_pieces = false;
};

/// Holds streaming text. Only a scanner that sends pieces uses the second buffer, which is filled during the sending.
using PieceBuffers = std::array<HostArray<char>, 2>;

/// Picks the backend that the options name. Throws an InputError if they are invalid.
std::unique_ptr<Scanner> make_scanner(const Options& options);

}  // namespace breakeven::xml
