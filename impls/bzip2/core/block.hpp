#pragma once

#include "impls/bzip2/bzip2.hpp"
#include "impls/bzip2/core/framing.hpp"

/// A block is decoded in four steps:
///
/// 1. Huffman codes give *symbols*.
/// 2. These are places in a move-to-front list, or digits of the length of a run of its first byte. They give the last
///    column of the Burrows-Wheeler transform.
/// 3. Each row of that column gets a *link* to the row of the byte before it in the text. Following the links gives the
///    *packed* text, backwards.
/// 4. In that, four equal bytes are followed by a count of further ones. Expanding those gives the text.
namespace breakeven::bzip2 {

inline constexpr std::uint32_t packed_bytes_a_level = 100'000;
inline constexpr std::uint32_t most_packed_bytes = 9 * packed_bytes_a_level;

/// Symbols 0 and 1 are the digits 1 and 2 of a run's length, lowest first. A longer run cannot fit into a block.
inline constexpr unsigned run_symbols = 2;
inline constexpr unsigned most_run_digits = 20;
/// The last symbol of a block's alphabet ends the block. Whatever the alphabet's size, it is decoded as this.
inline constexpr unsigned end_symbol = 258;

/// The equal bytes that a count follows in packed text.
inline constexpr unsigned run_head_bytes = 4;

/// A link has its row's byte in the low bits, and the next row above those.
inline constexpr int link_shift = 8;

/// What became of the attempt to decode a block at one mark. With a fault, the other fields mean nothing.
struct Block {
  Fault fault;
  bool is_randomised;
  /// The CRC that the file gives for the text.
  std::uint32_t crc;
  /// The row that ends with the last byte of the packed text.
  std::uint32_t origin;
  std::uint32_t packed_bytes;
  std::uint32_t text_bytes;
  Gap gap;
};

/// The part of the window that the block at `first_bit` may take.
BREAKEVEN_HOST_DEVICE inline Window reach_of(Window window, std::uint64_t first_bit) {
  const std::size_t end = first_bit / 8 + most_block_bytes;
  return {window.bytes, end < window.size ? end : window.size};
}

/// Notes how the reading of a block's symbols has ended. A fault in the zeros beyond its reach says nothing.
BREAKEVEN_HOST_DEVICE inline void end_symbols(Window window, Window reach, std::uint64_t end_bit, Fault fault,
                                              Block& block) {
  block.fault = end_bit <= reach.bits() ? fault : reach.size < window.size ? Fault::too_long : Fault::cut;
  if (block.fault == Fault::none) block.gap = read_gap(window, end_bit, true);
}

}  // namespace breakeven::bzip2
