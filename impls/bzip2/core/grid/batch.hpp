#pragma once

#include "impls/bzip2/core/block.hpp"

/// The GPU's way to decode. Each kernel is a *step*: a function of its thread's number, whose threads never wait for
/// each other. So a loop on the host can stand in for a launch, and a machine without a GPU tests all of it.
namespace breakeven::bzip2::grid {

BREAKEVEN_HOST_DEVICE constexpr std::uint32_t least(std::uint32_t a, std::uint32_t b) { return a < b ? a : b; }

/// A thread moves the symbols of one *chunk* to the front of a list of its own.
inline constexpr std::uint32_t chunk_symbols = 2048;
inline constexpr std::uint32_t most_chunks = most_packed_bytes / chunk_symbols + 1;

/// A thread follows the links from one of every so many rows to the next such row, which is a *segment*. The lengths
/// are spread geometrically, so a *slot* of four times the mean holds 98% of the bytes. The rest are read a second
/// time. Short segments put the GPU's threads to work on few blocks at a time, whose links then stay in L2.
inline constexpr std::uint32_t segment_spacing = 32;
inline constexpr std::uint32_t slot_bytes = 4 * segment_spacing;
inline constexpr std::uint32_t most_segments = most_packed_bytes / segment_spacing + 1;

/// In the same way, a thread follows the segments from one of every so many to the next such one, which is a *chain*.
inline constexpr std::uint32_t chain_spacing = 32;
inline constexpr std::uint32_t most_chains = most_segments / chain_spacing + 1;

/// A thread expands the runs of one *piece* of the packed text.
inline constexpr std::uint32_t piece_bytes = 512;
inline constexpr std::uint32_t most_pieces = most_packed_bytes / piece_bytes + 1;

struct Chunk {
  /// By place in the list at the chunk's start: first how many rows its byte gets, and later the next link for it.
  std::uint32_t by_place[256];
  /// By that same place: where its byte is in the list at the chunk's end.
  std::uint8_t last_places[256];
  /// The digits of a run that stand before the chunk.
  std::uint32_t digits;
  std::uint32_t rows;
  std::uint32_t first_row;
};

/// The `behind` of a segment or a chain on another cycle than the origin's.
inline constexpr std::uint32_t unreached = ~0U;

struct alignas(16) Segment {
  std::uint32_t size;
  /// The segment before it in the text, and later its own chain.
  std::uint32_t next_then_chain;
  /// Where the part starts that its slot has no room for.
  std::uint32_t rest_row;
  /// The bytes of its chain that follow it in the text.
  std::uint32_t behind;
};

struct Chain {
  std::uint32_t size;
  /// The chain before it in the text, and the bytes that follow it there.
  std::uint32_t next;
  std::uint32_t behind;
};

/// The packed bytes from `first` to `end`, and where their text starts.
struct Piece {
  std::uint32_t first;
  std::uint32_t end;
  std::uint32_t text_bytes;
  std::uint32_t text_first;
};

/// All that the steps keep for one block. Arrays of whole words are read and written through a WordReader and a
/// WordWriter.
struct alignas(128) Workspace {
  /// First the symbols, at two bytes each, and later the slots.
  std::uint64_t symbols_then_slots[most_segments * slot_bytes / 8];
  alignas(128) std::uint64_t links[most_packed_bytes / 2];
  alignas(128) std::uint64_t packed[most_packed_bytes / 8];
  Chunk chunks[most_chunks];
  Segment segments[most_segments];
  Chain chains[most_chains];
  Piece pieces[most_pieces];
  /// For each byte: first its number of rows, and then the first row that starts with it.
  std::uint32_t first_rows[256];
  /// Each byte's place in the list at the block's start.
  std::uint8_t first_places[256];
  std::uint32_t symbol_count;
  /// The packed text repeats after this many bytes, which are usually all.
  std::uint32_t period;

  BREAKEVEN_HOST_DEVICE std::uint32_t chunk_count() const { return (symbol_count + chunk_symbols - 1) / chunk_symbols; }
  BREAKEVEN_HOST_DEVICE std::uint8_t* packed_bytes() { return reinterpret_cast<std::uint8_t*>(packed); }
};
static_assert(sizeof(Workspace::symbols_then_slots) >= 2 * (most_packed_bytes + 4));

/// The blocks that are being decoded.
struct Batch {
  Block* blocks;
  Workspace* workspaces;
};

/// Runs `Part::run(block, workspace, i)` for each `i` below `Part::threads`, in every block that has no fault so far.
template <class Part>
struct InEachBlock {
  Batch batch;
  Part part;

  template <class... Scratch>
  BREAKEVEN_HOST_DEVICE void operator()(std::size_t thread, Scratch&... scratch) const {
    const std::size_t index = thread / Part::threads;
    if (batch.blocks[index].fault != Fault::none) return;
    part.run(batch.blocks[index], batch.workspaces[index], static_cast<std::uint32_t>(thread % Part::threads),
             scratch...);
  }
};

}  // namespace breakeven::bzip2::grid
