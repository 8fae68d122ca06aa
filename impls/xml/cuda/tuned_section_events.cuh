#pragma once

#include "impls/xml/cuda/tuned_staged_tile.cuh"

namespace breakeven::xml {

/// The few places among a lane's bytes at which a section may open or close, and the transition that they add up to.
struct SectionEvents {
  LaneBits places;
  /// The transition from the start of the tile to the end of this lane's bytes.
  Transition so_far;

  /// The whole warp calls it, after StagedTile::load_look_back.
  __device__ SectionEvents(StagedTile& tile, uint4* scratch) {
    const TileReader reader = tile.reader();
    const LaneBits brackets =
        tile.find([](std::uint32_t word) { return equal_flags(word, '<', compared::angle_brackets); }, scratch);
    places = {};
    brackets.for_each([&](int at, int word) {
      const bool opens = reader.byte(at) == '<';
      const std::uint8_t beside = reader.byte(opens ? at + 1 : at - 1);
      if (beside == '?' || (opens ? beside == '!' : beside == '-' || beside == ']'))
        places.words[word] |= 1U << at % 32;
    });
    if (!__any_sync(whole_warp, places.count() > 0)) return;
    for (LaneBits rest = places; rest.count() > 0;) so_far = so_far.then(transition_at(reader, rest.take_first()));
    for (unsigned step = 1; step < warp_threads; step *= 2) {
      const Transition before{static_cast<std::uint8_t>(__shfl_up_sync(whole_warp, unsigned{so_far.exits}, step))};
      if (lane_index() >= step) so_far = before.then(so_far);
    }
  }

  /// The state at this lane's first byte, if the tile starts in `entry`. The whole warp calls it.
  __device__ Inside state_before_lane(Inside entry) const {
    const unsigned before = __shfl_up_sync(whole_warp, static_cast<unsigned>(so_far(entry)), 1);
    return lane_index() == 0 ? entry : static_cast<Inside>(before);
  }
};

/// The shared memory of a warp that follows the sections through a tile.
struct alignas(128) SectionTile {
  StagedTile tile;
  uint4 scratch[warp_threads];

  __device__ SectionEvents load(const DeviceText& text, std::uint64_t start) {
    const uint4 halo = StagedTile::request_halo(text, start);
    tile.load(text, start);
    tile.load_look_back(text, start);
    tile.complete(halo);
    return {tile, scratch};
  }
};

}  // namespace breakeven::xml
