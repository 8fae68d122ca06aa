// From partial trees to the tree: a warp resolves a tile's unresolved tags, and widens its records.
#include <cstring>

#include "impls/xml/core/outline.hpp"
#include "impls/xml/cuda/tuned_readers.cuh"
#include "impls/xml/cuda/tuned_records.cuh"

namespace breakeven::xml {
namespace {

constexpr unsigned fill_block_threads = 128;
constexpr unsigned fill_blocks_per_multiprocessor = 8;

__device__ bool can_fill(const Workspace& workspace, const Output& output) {
  const Report& report = *workspace.report;
  return report.totals.flawed_tiles == 0 && !report.has_long_section && report.records <= workspace.record_capacity &&
         output.holds(report.totals);
}

/// The last tile before `end` that goes below `depth`. There must be one. The warp looks at 32 entries at a time: it
/// climbs to coarser minima until one is low enough, and then descends within that one.
__device__ std::uint32_t last_tile_below(const MinDepths& min_depths, std::uint32_t end, std::int64_t depth) {
  for (int height = 0;;) {
    const unsigned hits =
        __ballot_sync(whole_warp, lane_index() < end &&
                                      min_depths.entries[height * min_depths.stride + end - 1 - lane_index()] < depth);
    if (hits != 0) {
      const std::uint32_t entry = end - __ffs(hits);
      if (height-- == 0) return entry;
      end = (entry + 1) * warp_threads;
    } else if (height + 1 < MinDepths::heights) {
      end /= warp_threads;
      ++height;
    } else {
      end -= warp_threads;
    }
  }
}

/// Calls `visit(level, id, position)` for up to `count` of the elements that are open before a tile, from the innermost
/// at level 0, a lane for each. Returns how many of them lie within the piece.
template <class Visit>
__device__ std::uint64_t for_each_open(const Workspace& workspace, std::uint32_t index, const TileStart& before,
                                       std::uint64_t count, const Visit& visit) {
  count = min(count, static_cast<std::uint64_t>(before.depth - before.low));
  for (std::uint64_t level = 0; level < count;) {
    index = last_tile_below(workspace.min_depths, index, before.depth - level);
    const Tile tile = workspace.tiles[index];
    const TileStart start = workspace.tile_starts[index];
    const std::uint64_t above_low = before.depth - (start.depth - tile.ends);
    for (level += lane_index(); level < min(count, above_low); level += warp_threads) {
      const StartRecord open = records_of(workspace, tile).starts(tile)[above_low - level - 1];
      visit(level, start.element + open.element, std::uint64_t{index} * tile_bytes + open.position);
    }
    level = above_low;
  }
  return count;
}

/// Replaces each of the tile's unresolved ends, and the spare record, with the id of the element that is open there.
__device__ void resolve_ends(const DeviceText& text, const Workspace& workspace, const Output& output,
                             std::uint32_t index, const Tile& tile, const TileStart& before) {
  const TileRecords records = records_of(workspace, tile);
  const std::uint64_t start = std::uint64_t{index} * tile_bytes;
  const unsigned inner = for_each_open(
      workspace, index, before, tile.ends + 1, [&](unsigned level, std::uint64_t id, std::uint64_t position) {
        if (level < tile.ends && !tags_match(text.base, position, start + records.end(level)))
          workspace.report->has_mismatch = true;
        records.end(level) = output.first_element + id;
      });
  for (unsigned level = inner + lane_index(); level <= tile.ends; level += warp_threads) {
    const std::uint64_t closed = level - before.depth;
    if (level < tile.ends) output.ends[closed] = {text.offset + start + records.end(level)};
    records.end(level) = output.outer[min(closed, output.last_outer)] - (closed - min(closed, output.last_outer));
  }
  __syncwarp();
}

/// Turns `count` records into the tree's structures, of which `word_of(record, i)` gives word i. Lanes write
/// neighbouring words, not whole structures, so that each store fills its sectors.
template <unsigned words_per_record, class Word, class Record, class Widen>
__device__ void widen(Word* words, unsigned count, const Record* records, const Widen& word_of) {
  constexpr unsigned in_flight = 4;
  for (unsigned first = 0; first < count; first += in_flight * warp_threads) {
    std::uint64_t loaded[in_flight];
#pragma unroll
    for (unsigned i = 0; i < in_flight; ++i) {
      const unsigned record = first + i * warp_threads + lane_index();
      loaded[i] = record < count ? reinterpret_cast<const std::uint64_t*>(records)[record] : 0;
    }
#pragma unroll
    for (unsigned i = 0; i < in_flight; ++i) {
      const unsigned row = first + i * warp_threads;
      if (row >= count) break;
#pragma unroll
      for (unsigned part = 0; part < words_per_record; ++part) {
        const unsigned word = part * warp_threads + lane_index();
        const std::uint64_t bits = __shfl_sync(whole_warp, loaded[i], word / words_per_record);
        Record record;
        static_assert(sizeof record == sizeof bits);
        memcpy(&record, &bits, sizeof record);  // kernels have no bit_cast before CUDA 12.8
        if (row + word / words_per_record < count)
          __stcs(words + row * words_per_record + word, word_of(record, word % words_per_record));
      }
    }
  }
}

__device__ __noinline__ void fill_long_tag(DeviceText text, std::uint64_t position, Element* element,
                                           Attribute* attributes) {
  std::uint32_t count = 0;
  const auto tag = read_tag(WarpReader(text), position, [&](const auto& bounds) {
    if (lane_index() == 0) attributes[count++] = attribute_at(text.offset, bounds);
  });
  if (lane_index() == 0) {
    element->name_size = tag.name_size;
    element->attribute_count = count;
  }
}

__global__ void __launch_bounds__(fill_block_threads, fill_blocks_per_multiprocessor)
    fill_tiles(const __grid_constant__ DeviceText text, const __grid_constant__ Workspace workspace,
               const __grid_constant__ Output output) {
  if (!can_fill(workspace, output)) return;
  const std::uint32_t used = workspace.report->totals.used_tiles;
  for (std::size_t i = thread_index() / warp_threads; i < used; i += thread_count() / warp_threads) {
    const std::uint32_t index = workspace.used_tiles[i];
    const Tile tile = workspace.tiles[index];
    const TileStart before = workspace.tile_starts[index];
    const TileRecords records = records_of(workspace, tile);
    const std::uint64_t offset = text.offset + std::uint64_t{index} * tile_bytes;
    Element* const elements = output.elements + before.element;
    Attribute* const attributes = output.attributes + before.attribute;

    widen<3>(reinterpret_cast<std::uint64_t*>(attributes), tile.attribute_records, records.attributes(tile.elements),
             [&](AttributeRecord record, unsigned word) {
               return word == 2 ? record.name_size | std::uint64_t{record.value_size} << 32
                                : offset + (word == 0 ? record.name : record.value);
             });
    resolve_ends(text, workspace, output, index, tile, before);
    widen<2>(reinterpret_cast<ulonglong2*>(elements), tile.elements, records.elements(),
             [&](ElementRecord record, unsigned word) {
               if (word == 1) {
                 return ulonglong2{output.first_attribute + before.attribute + record.first_attribute,
                                   record.name_size | std::uint64_t{record.attribute_count} << 32};
               }
               return ulonglong2{offset + record.position, record.parent < 0
                                                               ? records.end(~record.parent)
                                                               : output.first_element + before.element + record.parent};
             });
    if (tile.has_long_tag) {
      __syncwarp();
      fill_long_tag(text, offset - text.offset + records.elements()[tile.elements - 1].position,
                    elements + tile.elements - 1, attributes + tile.attribute_records);
    }
  }
}

/// Runs as one warp. It gives the host the report, and the elements that the piece leaves open.
__global__ void report_to_host(DeviceText text, Workspace workspace, Output output) {
  if (lane_index() == 0) *output.report = *workspace.report;
  if (!can_fill(workspace, output)) return;
  const Totals totals = workspace.report->totals;
  const std::uint64_t count = totals.depth - totals.low;
  for_each_open(workspace, text.tiles, {.depth = totals.depth, .low = totals.low}, count,
                [&](std::uint64_t level, std::uint64_t id, std::uint64_t position) {
                  output.starts[count - 1 - level] = {text.offset + position, id};
                });
}

}  // namespace

void fill_tree(const DeviceText& text, const Workspace& workspace, const Output& output, int multiprocessors,
               cudaStream_t stream) {
  const std::size_t blocks = std::min<std::size_t>(divide_up(text.tiles, fill_block_threads / warp_threads),
                                                   multiprocessors * fill_blocks_per_multiprocessor);
  launch("fill_tiles", fill_tiles, {blocks, fill_block_threads}, stream, text, workspace, output);
  launch("report_to_host", report_to_host, {1, warp_threads}, stream, text, workspace, output);
}

}  // namespace breakeven::xml
