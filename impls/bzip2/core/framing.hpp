#pragma once

#include "impls/bzip2/core/bits.hpp"

/// What lies around the blocks. A file is one or more streams. A stream is "BZh" and a digit, its blocks, an end mark
/// and a CRC, padded to a whole byte. Each block starts with a mark too, at any bit.
namespace breakeven::bzip2 {

inline constexpr int mark_bits = 48;
inline constexpr std::uint64_t block_mark = 0x314159265359;
inline constexpr std::uint64_t end_mark = 0x177245385090;

enum class Fault : std::uint8_t {
  none,
  /// The window ends here. That is damage only if the file does too.
  cut,
  no_stream,
  no_mark,
  stream_crc,
  block_crc,
  tables,
  code,
  overfull,
  origin,
  open_run,
  too_long,
};

/// What was found between the end of one block and the start of the next.
struct Gap {
  /// Where the next block's mark starts, or else whatever has the fault.
  std::uint64_t end_bit;
  /// Where the CRC of the stream that was open at the gap's start lies, or zero if that stream goes on.
  std::uint64_t stream_crc_bit;
  std::uint32_t stream_crc;
  /// The digit of the last stream that starts in the gap, or zero. Its blocks hold up to 100,000 times as many bytes.
  std::uint8_t level;
  /// Whether a stream is open at `end_bit`.
  bool is_in_stream;
  Fault fault;
};

BREAKEVEN_HOST_DEVICE inline std::uint64_t read_mark(BitReader& reader) {
  const std::uint64_t high = reader.read(mark_bits - 32);
  return high << 32 | reader.read(32);
}

/// Reads a stream's header at the gap's end, and extends the gap over it.
BREAKEVEN_HOST_DEVICE inline Fault open_stream(Window window, Gap& gap) {
  const std::size_t first = gap.end_bit / 8;
  for (std::size_t i = 0; i < 4; ++i) {
    if (first + i == window.size) return Fault::cut;
    const std::uint8_t byte = window.bytes[first + i];
    if (i < 3 ? byte != static_cast<std::uint8_t>("BZh"[i]) : byte < '1' || byte > '9') return Fault::no_stream;
  }
  gap.level = window.bytes[first + 3] - '0';
  gap.end_bit += 32;
  gap.is_in_stream = true;
  return Fault::none;
}

/// Reads from `bit` up to the next block, over any number of streams that have none.
BREAKEVEN_HOST_DEVICE inline Gap read_gap(Window window, std::uint64_t bit, bool is_in_stream) {
  Gap gap{bit, 0, 0, 0, is_in_stream, Fault::none};
  while (gap.is_in_stream || (gap.fault = open_stream(window, gap)) == Fault::none) {
    BitReader reader(window, gap.end_bit);
    const std::uint64_t mark = read_mark(reader);
    const std::uint64_t crc_bit = reader.position();
    const std::uint32_t crc = mark == end_mark ? reader.read(32) : 0;
    gap.fault = reader.is_past_end()                     ? Fault::cut
                : mark != block_mark && mark != end_mark ? Fault::no_mark
                                                         : Fault::none;
    if (gap.fault != Fault::none || mark == block_mark) break;
    if (gap.level == 0) {
      gap.stream_crc_bit = crc_bit;
      gap.stream_crc = crc;
    } else if (crc != 0) {  // the stream is empty
      gap.end_bit = crc_bit;
      gap.fault = Fault::stream_crc;
      break;
    }
    gap.end_bit = (reader.position() + 7) / 8 * 8;
    gap.is_in_stream = false;
  }
  return gap;
}

/// Wherever a block's mark starts, it covers five whole bytes, and so two that start at a multiple of four. This has a
/// bit for each value of two bytes, which is set for the 32 values that can be part of a mark in that way.
struct MarkFilter {
  constexpr MarkFilter() {
    for (int lead = 0; lead < 32; ++lead) {
      const auto pair = static_cast<std::uint16_t>(block_mark >> (32 - lead));
      words[pair / 32] |= 1U << (pair % 32);
    }
  }

  std::uint32_t words[(1 << 16) / 32]{};
};
inline constexpr MarkFilter mark_filter;

/// Calls `found(bit)`, in order, for each block mark whose two bytes lie from `first`, a multiple of four, to `end`.
/// Compressed data can look like a mark by chance, so not each is a block.
template <class Found>
BREAKEVEN_HOST_DEVICE void find_marks(Window window, std::size_t first, std::size_t end, const MarkFilter& filter,
                                      const Found& found) {
  for (std::size_t at = first; at < end && at + 2 <= window.size; at += 4) {
    const unsigned pair = window.bytes[at] << 8 | window.bytes[at + 1];
    if ((filter.words[pair / 32] >> (pair % 32) & 1) == 0) continue;
    for (int lead = at == 0 ? 0 : 31; lead >= 0; --lead) {
      if (static_cast<std::uint16_t>(block_mark >> (32 - lead)) != pair) continue;
      BitReader reader(window, at * 8 - lead);
      if (read_mark(reader) == block_mark) found(at * 8 - lead);
    }
  }
}

}  // namespace breakeven::bzip2
