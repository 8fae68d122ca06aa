#pragma once

#include "impls/xml/cuda/tuned_section_events.cuh"

namespace breakeven::xml {

/// The positions of a tile's tags: every `<` that lies in no section and opens none. The whole warp calls each
/// function.
class TileTags {
 public:
  /// A tile with more tags than this must have a flaw.
  static constexpr unsigned capacity = tile_bytes / shortest_start_tag + 1;

  struct Counts {
    unsigned tags;
    unsigned end_tags;
    bool may_have_section;
  };

  /// A *mark* is a `<`.
  __device__ LaneBits find_marks(StagedTile& tile) {
    return tile.find([](std::uint32_t word) { return equal_flags(word, '<'); }, scratch_);
  }

  /// Writes the positions of all lanes' marks, in order, and counts them.
  __device__ Counts list(const TileReader& reader, const LaneBits& marks) {
    const unsigned own = marks.count();
    unsigned next = warp_inclusive_sum(own);
    const unsigned tags = __shfl_sync(whole_warp, next, warp_threads - 1);
    if (tags > capacity) return {tags, 0, true};
    next -= own;
    // One sum counts two things: 0x00010003 is one section and three end tags.
    constexpr unsigned one_section = 1 << 16;
    unsigned kinds = 0;
    marks.for_each([&](int at, int) {
      positions()[next++] = at;
      const std::uint8_t second = reader.byte(at + 1);
      kinds += second == '/' ? 1 : may_open_section(second) ? one_section : 0;
    });
    kinds = __shfl_sync(whole_warp, warp_inclusive_sum(kinds), warp_threads - 1);
    __syncwarp();
    return {tags, kinds % one_section, kinds >= one_section};
  }

  /// Takes the sections out of `marks`, and returns the state in which the tile ends.
  __device__ Inside mask_sections(StagedTile& tile, LaneBits& marks, Inside entry) {
    SectionEvents events(tile, scratch_);
    const auto after = static_cast<unsigned>(events.so_far(entry));
    Inside inside = events.state_before_lane(entry);
    // Each change of state flips all later bits, which leaves set the bytes outside sections.
    //   text      a < ? p ? > < b >
    //   content   1 0 0 0 0 0 1 1 1
    LaneBits content{};
    if (inside == Inside::content) content.flip_from(0);
    while (events.places.count() > 0) {
      const int at = events.places.take_first();
      const Inside next = transition_at(tile.reader(), at)(inside);
      if (next != inside) content.flip_from(at % lane_bytes + (next == Inside::content));
      inside = next;
    }
#pragma unroll
    for (int word = 0; word < 4; ++word) marks.words[word] &= content.words[word];
    return static_cast<Inside>(__shfl_sync(whole_warp, after, warp_threads - 1));
  }

  __device__ std::uint16_t* positions() { return reinterpret_cast<std::uint16_t*>(scratch_); }

 private:
  uint4 scratch_[capacity / 8 + 1];
};

/// Whether the section in which a tile ends closes before the next `<`. The next tile may then take it for text.
__device__ inline bool closes_soon(const TileReader& reader, Inside inside) {
  for (int first = tile_bytes; first < StagedTile::end; first += warp_threads) {
    const int at = first + static_cast<int>(lane_index());
    const unsigned marks = __ballot_sync(whole_warp, reader.byte(at) == '<');
    const unsigned closers =
        __ballot_sync(whole_warp, reader.byte(at) == '>' && transition_at(reader, at)(inside) != inside);
    if (const unsigned either = marks | closers; either != 0) {
      const unsigned earliest = either & -either;  // 0b10100 gives 0b00100
      return (earliest & closers) != 0;
    }
  }
  return false;
}

}  // namespace breakeven::xml
