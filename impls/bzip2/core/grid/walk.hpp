#pragma once

#include "impls/bzip2/core/grid/batch.hpp"
#include "impls/bzip2/core/grid/words.hpp"
#include "impls/bzip2/core/randomised.hpp"

/// The steps from links to packed text.
namespace breakeven::bzip2::grid {

/// The origin is one of the rows at which segments start.
BREAKEVEN_HOST_DEVICE inline std::uint32_t first_row_of(const Block& block, std::uint32_t segment) {
  return segment * segment_spacing + block.origin % segment_spacing;
}

/// Returns the byte of `row`, and moves on to the next.
BREAKEVEN_HOST_DEVICE inline std::uint8_t follow_link(const Workspace& workspace, std::uint32_t& row) {
  const auto link = element_of<std::uint32_t>(workspace.links, row);
  row = link >> link_shift;
  return static_cast<std::uint8_t>(link);
}

/// Measures a segment, and keeps its first bytes in its slot.
struct ReadSegments {
  static constexpr std::uint32_t threads = most_segments;

  BREAKEVEN_HOST_DEVICE void run(const Block& block, Workspace& workspace, std::uint32_t index) const {
    std::uint32_t row = first_row_of(block, index);
    if (row >= block.packed_bytes) return;
    const std::uint32_t remainder = row % segment_spacing;
    WordWriter<std::uint8_t> slot(workspace.symbols_then_slots + index * (slot_bytes / 8));
    Segment segment{0, 0, 0, unreached};
    do {
      const std::uint8_t byte = follow_link(workspace, row);
      if (segment.size++ < slot_bytes) {
        slot.put(byte);
        segment.rest_row = row;
      }
    } while (row % segment_spacing != remainder);
    slot.finish();
    segment.next_then_chain = row / segment_spacing;
    workspace.segments[index] = segment;
  }
};

/// Measures a chain, and tells each of its segments where that lies in it. The origin's segment starts one.
struct ReadChains {
  static constexpr std::uint32_t threads = most_chains;

  BREAKEVEN_HOST_DEVICE void run(const Block& block, Workspace& workspace, std::uint32_t chain) const {
    const std::uint32_t remainder = block.origin / segment_spacing % chain_spacing;
    std::uint32_t index = chain * chain_spacing + remainder;
    if (first_row_of(block, index) >= block.packed_bytes) return;
    std::uint32_t bytes = 0;
    do {
      const Segment segment = workspace.segments[index];
      workspace.segments[index] = {segment.size, chain, segment.rest_row, bytes};
      bytes += segment.size;
      index = segment.next_then_chain;
    } while (index % chain_spacing != remainder);
    workspace.chains[chain] = {bytes, index / chain_spacing, unreached};
  }
};

/// Goes once round the origin's cycle.
struct OrderChains {
  static constexpr std::uint32_t threads = 1;

  BREAKEVEN_HOST_DEVICE void run(const Block& block, Workspace& workspace, std::uint32_t /*thread*/) const {
    const std::uint32_t first = block.origin / segment_spacing / chain_spacing;
    std::uint32_t bytes = 0;
    std::uint32_t index = first;
    do {
      Chain& chain = workspace.chains[index];
      chain.behind = bytes;
      bytes += chain.size;
      index = chain.next;
    } while (index != first);
    workspace.period = bytes;
    workspace.packed[(block.packed_bytes - 1) / 8] = 0;  // a WordReader loads all of the last word
  }
};

/// Returns where the segment's last byte goes, or null if it is no part of the text. The others go before it.
BREAKEVEN_HOST_DEVICE inline std::uint8_t* last_byte_of(const Block& block, Workspace& workspace, std::uint32_t index) {
  if (first_row_of(block, index) >= block.packed_bytes) return nullptr;
  const Segment segment = workspace.segments[index];
  const std::uint32_t behind_chain =
      segment.behind == unreached ? unreached : workspace.chains[segment.next_then_chain].behind;
  if (behind_chain == unreached) return nullptr;
  return workspace.packed_bytes() + (workspace.period - 1 - behind_chain - segment.behind);
}

struct CopySlots {
  static constexpr std::uint32_t threads_a_slot = 8;
  static constexpr std::uint32_t threads = most_segments * threads_a_slot;

  BREAKEVEN_HOST_DEVICE void run(const Block& block, Workspace& workspace, std::uint32_t thread) const {
    const std::uint32_t index = thread / threads_a_slot;
    std::uint8_t* const last = last_byte_of(block, workspace, index);
    if (last == nullptr) return;
    const std::uint32_t size = least(workspace.segments[index].size, slot_bytes);
    for (std::uint32_t i = thread % threads_a_slot; i < size; i += threads_a_slot)
      *(last - i) = element_of<std::uint8_t>(workspace.symbols_then_slots, index * slot_bytes + i);
  }
};

struct FinishLongSegments {
  static constexpr std::uint32_t threads = most_segments;

  BREAKEVEN_HOST_DEVICE void run(const Block& block, Workspace& workspace, std::uint32_t index) const {
    std::uint8_t* const last = last_byte_of(block, workspace, index);
    if (last == nullptr) return;
    const Segment segment = workspace.segments[index];
    std::uint32_t row = segment.rest_row;
    for (std::uint32_t i = slot_bytes; i < segment.size; ++i) *(last - i) = follow_link(workspace, row);
  }
};

/// The links of a periodic text form several cycles, and the origin's is one period.
struct RepeatPeriod {
  static constexpr std::uint32_t threads = 256;

  BREAKEVEN_HOST_DEVICE void run(const Block& block, Workspace& workspace, std::uint32_t thread) const {
    std::uint8_t* const packed = workspace.packed_bytes();
    const std::uint32_t period = workspace.period;
    for (std::uint32_t at = period + thread; at < block.packed_bytes; at += threads) packed[at] = packed[at % period];
  }
};

struct Derandomise {
  static constexpr std::uint32_t threads = 1;

  const FlipDistances* distances;

  BREAKEVEN_HOST_DEVICE void run(const Block& block, Workspace& workspace, std::uint32_t /*thread*/) const {
    if (block.is_randomised) derandomise(*distances, workspace.packed_bytes(), block.packed_bytes);
  }
};

}  // namespace breakeven::bzip2::grid
