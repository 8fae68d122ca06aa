#pragma once

#include "impls/xml/core/syntax/tag.hpp"
#include "impls/xml/cuda/tuned_kernels.hpp"

/// The 8-byte records of a partial tree. Positions and indices count within the tile.
namespace breakeven::xml {

struct alignas(8) ElementRecord {
  std::uint32_t position : 16;
  std::uint32_t name_size : 16;
  std::uint32_t first_attribute : 10;
  std::uint32_t attribute_count : 10;
  /// The parent's index in the tile. If the parent lies before the tile, it is ~N, as in Outline::parent_after.
  std::int32_t parent : 12;
};

struct alignas(8) AttributeRecord {
  std::uint16_t name;
  std::uint16_t name_size;
  std::uint16_t value;
  std::uint16_t value_size;
};

/// An element that is still open.
struct alignas(4) StartRecord {
  std::uint16_t position;
  std::uint16_t element;
};

struct TileRecords {
  std::uint64_t* base;

  __device__ ElementRecord* elements() const { return reinterpret_cast<ElementRecord*>(base); }
  __device__ AttributeRecord* attributes(unsigned element_count) const {
    return reinterpret_cast<AttributeRecord*>(base + element_count);
  }
  __device__ StartRecord* starts(const Tile& tile) const {
    return reinterpret_cast<StartRecord*>(base + tile.elements + tile.attribute_records);
  }
  /// At first this holds an unresolved end tag's position. Resolving replaces it with the id of the element it closes.
  __device__ std::uint64_t& end(unsigned index) const { return *(base - 1 - index); }
};

__device__ inline TileRecords records_of(const Workspace& workspace, const Tile& tile) {
  return {workspace.records + std::uint64_t{tile.records} * Tile::record_unit};
}

}  // namespace breakeven::xml
