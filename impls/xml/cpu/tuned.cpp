#include "impls/xml/core/backends.hpp"
#include "impls/xml/core/phases.hpp"
#include "impls/xml/cpu/tuned_chunk.hpp"

namespace breakeven::xml {
namespace {

/// A piece of this size stays in the cache between its reading and its parsing.
constexpr std::size_t cached_piece_bytes = std::size_t{256} << 10;

class SeqScanner final : public Scanner {
 public:
  SeqScanner() { piece_bytes = cached_piece_bytes; }

  bool scan(const Piece& piece, Rules rules, Outline& outline, Tree& tree) override {
    const Phase phase(phases::parse);
    return reader_.read(piece, rules, outline.cursor, piece.end(), &outline, tree) && outline.append(reader_.outline);
  }

 private:
  ChunkReader reader_;
};

}  // namespace

std::unique_ptr<Scanner> make_seq_scanner() { return std::make_unique<SeqScanner>(); }

}  // namespace breakeven::xml
