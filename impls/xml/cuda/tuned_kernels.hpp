#pragma once

#include "harness/runtime/device_array.hpp"
#include "impls/xml/core/syntax/sections.hpp"
#include "impls/xml/core/totals.hpp"
#include "impls/xml/tree.hpp"

/// The tuned GPU parser. It cuts the text into *tiles* of equal size, and takes three steps:
///  1. parse_tiles: a warp turns a tile into a partial tree of small *records*.
///  2. sum_tiles: a scan over the tiles gives each its first ids and its depth.
///  3. fill_tree: a warp resolves its tile's unresolved tags, and widens the records into the tree.
namespace breakeven::xml {

inline constexpr unsigned tile_bytes = 4096;
/// Tiles that one block sums up.
inline constexpr unsigned group_tiles = 1024;
/// A warp takes room for so many records at a time.
inline constexpr unsigned slab_records = 6144;

/// A piece on the GPU. Positions count from `base`, which is aligned, and only [begin, size) may be read.
struct DeviceText {
  const char* base;
  std::uint64_t begin;
  std::uint64_t size;
  /// Where `base` lies in the document.
  std::uint64_t offset;
  std::uint32_t tiles;
};

/// A tile's records are its elements, its attributes and its unresolved starts. Its unresolved ends lie before them,
/// backwards, with one spare record.
struct alignas(16) Tile {
  static constexpr unsigned record_unit = 4;

  /// Where its records start in the workspace, in multiples of record_unit.
  std::uint32_t records;
  /// This includes those of a long tag, which have no records.
  std::uint32_t attributes;
  std::uint64_t elements : 11;
  std::uint64_t attribute_records : 11;
  std::uint64_t ends : 11;
  std::uint64_t starts : 11;
  std::uint64_t peak : 11;
  /// The last element's tag reaches far beyond the tile.
  std::uint64_t has_long_tag : 1;
  std::uint64_t is_flawed : 1;
};

/// The totals of all text before a tile.
struct alignas(16) TileStart {
  std::uint64_t element;
  std::uint64_t attribute;
  std::int64_t depth;
  std::int64_t low;
};

/// What the kernels tell the host about a piece.
struct Report {
  Totals totals;
  /// How many records the warps asked for.
  std::uint64_t records;
  /// The tiles that end in a section which may hide a `<` in the next.
  std::uint32_t open_tiles;

  /// Such sections are too many or too long to be repaired, so the rest of this report means nothing.
  bool has_long_section;
  bool has_mismatch;
};

/// The least depth in each tile, and above that in each 32, 32^2 and 32^3 of them.
struct MinDepths {
  static constexpr int heights = 4;
  long long* entries;
  /// The entries from one height to the next.
  std::size_t stride;
};

/// Hands out every 32nd tile. One counter for all would be too slow.
struct alignas(128) TileQueue {
  static constexpr unsigned count = 32;
  std::uint32_t taken;
};

struct Workspace {
  TileQueue* queues;
  Tile* tiles;
  /// The state in which each tile leaves the next, if it starts in content itself.
  Inside* guessed_exits;
  std::uint64_t* records;
  std::uint64_t record_capacity;
  Totals* groups;
  TileStart* tile_starts;
  std::uint32_t* used_tiles;
  MinDepths min_depths;
  Report* report;
};

/// An UnresolvedTag without its name.
struct UnresolvedPlace {
  std::uint64_t offset;
  std::uint64_t id;
};

struct Output {
  Element* elements;
  Attribute* attributes;
  /// In pinned memory, for the host.
  UnresolvedPlace* ends;
  UnresolvedPlace* starts;
  Report* report;
  /// What there is room for: `low` for the ends, and `depth` for the starts.
  Totals room;

  std::uint64_t first_element;
  std::uint64_t first_attribute;
  /// Outline::parent_after for 0 to `last_outer` end tags. From there on it falls by one each time.
  const std::uint64_t* outer;
  std::uint64_t last_outer;

  BREAKEVEN_HOST_DEVICE bool holds(const Totals& totals) const {
    return totals.elements <= room.elements && totals.attributes <= room.attributes && -totals.low <= room.low &&
           totals.depth - totals.low <= room.depth;
  }
};

struct WordCopy {
  std::uint64_t* to;
  const std::uint64_t* from;
  std::size_t words;
};

struct Preparation {
  WordCopy copies[3];
};

/// Resets the workspace, and fetches a few words from pinned memory. A kernel does that, because a cudaMemcpyAsync
/// would have to wait behind the upload of the text.
void prepare(const DeviceText& text, const Workspace& workspace, const Preparation& preparation, cudaStream_t stream);

/// Copies the first and the last `edge` bytes to pinned memory, sooner than a copy engine would.
void copy_edges(std::span<const char> text, std::size_t edge, char* edges, cudaStream_t stream);

/// The warps that parse_tiles runs at once.
unsigned resident_warps();

/// `transitions` are those of find_transitions. If they are null, it guesses that each tile starts in content, and
/// reports a long section where that may be wrong.
void parse_tiles(const DeviceText& text, const Workspace& workspace, const Transition* transitions, Inside entry,
                 unsigned warps, cudaStream_t stream);

/// Writes the transition of all text before each tile, and then that of the whole text.
void find_transitions(const DeviceText& text, Transition* transitions, DeviceArray<std::byte>& scratch,
                      cudaStream_t stream);

void sum_tiles(const DeviceText& text, const Workspace& workspace, cudaStream_t stream);

/// Writes the output's report, and the rest only if the report shows no flaw and no lack of room.
void fill_tree(const DeviceText& text, const Workspace& workspace, const Output& output, int multiprocessors,
               cudaStream_t stream);

/// What the full check has found.
struct Findings {
  bool is_flawed;
  /// There is a section, or something that is a fault unless a section or a value holds it.
  bool has_doubts;
};

/// A piece that has been parsed, for the full check.
struct CheckJob {
  DeviceText text;
  bool keeps_unknown_entities;
  const Element* elements;
  std::uint64_t element_count;
  const Attribute* attributes;
  std::uint64_t attribute_count;
  /// The id of the first attribute.
  std::uint64_t first_attribute;
  /// Scratch memory for a DuplicateFinder, for all attributes.
  std::uint32_t* slots;
  Findings* findings;
  /// In pinned memory. Both steps of the check end by writing it.
  Findings* host_findings;
};

/// Checks all that does not depend on where sections lie: characters, names and duplicates.
void check_bytes_and_tags(const CheckJob& job, cudaStream_t stream);

/// Checks the rest, given the state in which each tile starts.
void settle_doubts(const CheckJob& job, const Transition* transitions, Inside entry, cudaStream_t stream);

}  // namespace breakeven::xml
