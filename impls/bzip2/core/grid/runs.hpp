#pragma once

#include "impls/bzip2/core/backends.hpp"
#include "impls/bzip2/core/grid/batch.hpp"
#include "impls/bzip2/core/grid/crc.hpp"
#include "impls/bzip2/core/grid/words.hpp"

/// The steps from packed text to text.
namespace breakeven::bzip2::grid {

/// Whether a byte is a count depends on all that is before it. But one that differs from the byte before it, and does
/// not follow four equal bytes, starts afresh in any case. Returns the first such place from `first` to `end`, or
/// `end`.
BREAKEVEN_HOST_DEVICE inline std::uint32_t fresh_start(const std::uint8_t* packed, std::uint32_t first,
                                                       std::uint32_t end) {
  if (first == 0) return 0;
  for (std::uint32_t at = first; at < end; ++at) {
    const std::uint8_t before = packed[at - 1];
    const bool may_be_count = packed[at - 2] == before && packed[at - 3] == before && packed[at - 4] == before;
    if (packed[at] != before && !may_be_count) return at;
  }
  return end;
}

/// Reads packed text from a fresh start.
class RunReader {
 public:
  BREAKEVEN_HOST_DEVICE RunReader(const Workspace& workspace, std::uint32_t first) : bytes_(workspace.packed, first) {}

  /// Reads one packed byte, and returns how many times it adds byte() to the text.
  BREAKEVEN_HOST_DEVICE unsigned next() {
    const std::uint8_t value = bytes_.next();
    if (expects_count()) {
      equal_ = 0;
      return value;
    }
    equal_ = value == byte_ ? equal_ + 1 : 1;
    byte_ = value;
    return 1;
  }

  BREAKEVEN_HOST_DEVICE std::uint8_t byte() const { return byte_; }
  BREAKEVEN_HOST_DEVICE bool expects_count() const { return equal_ == run_head_bytes; }

 private:
  WordReader<std::uint8_t> bytes_;
  std::uint8_t byte_ = 0;
  unsigned equal_ = 0;
};

/// The `text_bytes` of a piece that ends the block where a count must follow.
inline constexpr std::uint32_t lacks_count = ~0U;

/// A piece goes from its first fresh start to that of a later piece. Without one, it is empty.
struct MeasurePieces {
  static constexpr std::uint32_t threads = most_pieces;

  BREAKEVEN_HOST_DEVICE void run(const Block& block, Workspace& workspace, std::uint32_t index) const {
    const std::uint32_t size = block.packed_bytes;
    if (index * piece_bytes >= size) return;
    const std::uint32_t own_end = least((index + 1) * piece_bytes, size);
    const std::uint32_t first = fresh_start(workspace.packed_bytes(), index * piece_bytes, own_end);
    const std::uint32_t end = first == own_end ? first : fresh_start(workspace.packed_bytes(), own_end, size);
    RunReader reader(workspace, first);
    std::uint32_t text_bytes = 0;
    for (std::uint32_t at = first; at < end; ++at) text_bytes += reader.next();
    workspace.pieces[index] = {first, end, reader.expects_count() ? lacks_count : text_bytes, 0};
  }
};

struct PlacePieces {
  static constexpr std::uint32_t threads = 1;

  BREAKEVEN_HOST_DEVICE void run(Block& block, Workspace& workspace, std::uint32_t /*thread*/) const {
    std::uint32_t text_bytes = 0;
    for (std::uint32_t i = 0, count = (block.packed_bytes - 1) / piece_bytes + 1; i < count; ++i) {
      Piece& piece = workspace.pieces[i];
      if (piece.text_bytes == lacks_count) block.fault = Fault::open_run;
      piece.text_first = text_bytes;
      text_bytes += piece.text_bytes;
    }
    block.text_bytes = text_bytes;
  }
};

/// Writes the text of each placed block, and adds to its CRC, which starts as all ones for the inversion.
struct ExpandPieces {
  Batch batch;
  const Placement* placements;
  const CrcTables* tables;
  char* output;
  std::uint32_t* crcs;

  BREAKEVEN_HOST_DEVICE void operator()(std::size_t thread) const {
    const Placement placement = placements[thread / most_pieces];
    const Block& block = batch.blocks[placement.block];
    const Workspace& workspace = batch.workspaces[placement.block];
    const auto index = static_cast<std::uint32_t>(thread % most_pieces);
    if (index * piece_bytes >= block.packed_bytes) return;
    const Piece piece = workspace.pieces[index];

    RunReader reader(workspace, piece.first);
    WordWriter<std::uint8_t> text(output + placement.offset + piece.text_first);
    std::uint32_t crc = index == 0 ? ~0U : 0;
    unsigned repeats = 0;
    for (std::uint32_t left = piece.text_bytes; left > 0; --left, --repeats) {
      while (repeats == 0) repeats = reader.next();
      text.put(reader.byte());
      crc = tables->with_byte(crc, reader.byte());
    }
    text.finish();
    crc = tables->shifted(crc, block.text_bytes - piece.text_first - piece.text_bytes);
#ifdef __CUDA_ARCH__
    atomicXor(crcs + thread / most_pieces, crc);
#else
    crcs[thread / most_pieces] ^= crc;
#endif
  }
};

}  // namespace breakeven::bzip2::grid
