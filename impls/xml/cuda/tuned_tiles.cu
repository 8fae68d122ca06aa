// A warp parses a tile: 32 tags a round, a lane for each, into a partial tree.
#include "impls/xml/cuda/tuned_records.cuh"
#include "impls/xml/cuda/tuned_tile_tags.cuh"

namespace breakeven::xml {
namespace {

constexpr unsigned block_warps = 5;
constexpr unsigned blocks_per_multiprocessor = 5;
constexpr unsigned most_attributes = StagedTile::end / shortest_attribute;
/// A lane keeps so many attributes until it knows where they go, and reads a tag with more again.
constexpr unsigned kept_attributes = 24;
/// So many open elements lie in shared memory, and deeper ones in global memory.
constexpr unsigned shared_stack = 32;

struct alignas(128) WarpMemory {
  StagedTile tile;
  TileTags tags;
  StagedTile::Bitmap name_ends;
  StagedTile::Bitmap value_ends;
  StartRecord stack[shared_stack];
};

/// 0b111 in lane 3.
__device__ unsigned lanes_below() { return (1U << lane_index()) - 1; }

__device__ AttributeRecord record_of(const AttributeBounds<int>& bounds) {
  const auto narrow = [](int number) { return static_cast<std::uint16_t>(number); };
  return {narrow(bounds.name), narrow(bounds.name_end - bounds.name), narrow(bounds.value),
          narrow(bounds.value_end - bounds.value)};
}

struct LongTag {
  Kind kind;
  std::uint32_t attributes;
};

__device__ __noinline__ LongTag read_long_tag(DeviceText text, std::uint64_t position) {
  std::uint32_t attributes = 0;
  const Kind kind = read_tag(WarpReader(text), position, [&](const auto&) { ++attributes; }).kind;
  return {kind, attributes};
}

__device__ __noinline__ void record_attributes(MarkedReader reader, int position, AttributeRecord* records) {
  read_tag(reader, position, [&](const auto& bounds) { *records++ = record_of(bounds); });
}

/// Builds one tile's records.
class PartialTree {
 public:
  /// `deep_stack` takes the open elements for which shared memory has no room.
  __device__ PartialTree(const DeviceText& text, std::uint64_t start, WarpMemory& memory, TileRecords records,
                         unsigned element_count, StartRecord* deep_stack)
      : text_(text),
        start_(start),
        memory_(memory),
        records_(records),
        attribute_records_(records.attributes(element_count)),
        deep_stack_(deep_stack) {}

  /// Each lane brings a tag, if it has one.
  __device__ void add(const MarkedReader& reader, bool has_tag, int position) {
    AttributeRecord kept[kept_attributes];
    unsigned attributes = 0;
    Tag<int> tag{Kind::whole};
    if (has_tag)
      tag = read_usual_tag(reader, position, [&](const auto& bounds) {
        kept[min(attributes++, kept_attributes - 1)] = record_of(bounds);
      });
    const bool is_long = is_flaw(tag.kind) && tag.end >= StagedTile::end;
    if (const unsigned lanes = __ballot_sync(whole_warp, is_long); lanes != 0) {
      const LongTag found = read_long_tag(text_, start_ + __shfl_sync(whole_warp, position, __ffs(lanes) - 1));
      long_attributes_ = found.attributes;
      has_long_tag_ = found.kind != Kind::end;
      if (is_long) {
        tag.kind = found.kind;
        attributes = 0;
      }
    }
    is_flawed_ |= is_flaw(tag.kind);

    const unsigned attributes_end = attributes_ + warp_inclusive_sum(attributes);
    const unsigned first_attribute = attributes_end - attributes;
    attributes_ = __shfl_sync(whole_warp, attributes_end, warp_threads - 1);
    if (attributes > kept_attributes) {
      record_attributes(reader, position, attribute_records_ + first_attribute);
    } else {
#pragma unroll 3
      for (unsigned i = 0; i < attributes; ++i) attribute_records_[first_attribute + i] = kept[i];
    }

    const bool is_element = has_tag && tag.kind <= Kind::whole;
    const unsigned element_lanes = __ballot_sync(whole_warp, is_element);
    const unsigned element = elements_ + __popc(element_lanes & lanes_below());
    elements_ += __popc(element_lanes);
    const Enclosing enclosing =
        nest(tag.kind, is_element, {static_cast<std::uint16_t>(position), static_cast<std::uint16_t>(element)});

    if (is_element) {
      records_.elements()[element] = {static_cast<unsigned>(position), tag.name_size, first_attribute, attributes,
                                      enclosing.is_outside ? ~enclosing.ends_before : enclosing.start.element};
    } else if (tag.kind == Kind::end) {
      if (enclosing.is_outside) {
        records_.end(enclosing.ends_before) = position;
      } else {
        const int open = enclosing.start.position;
        is_flawed_ |= is_long ? !tags_match(text_.base, start_ + open, start_ + position)
                              : !reader.has_name(open + 1, position + 2, tag.name_size);
      }
    }
  }

  __device__ Tile finish(std::uint32_t first_record) {
    for (unsigned step = 1; step < warp_threads; step *= 2)
      peak_ = max(peak_, __shfl_xor_sync(whole_warp, peak_, step));
    const Tile tile{first_record,
                    attributes_ + long_attributes_,
                    elements_,
                    attributes_,
                    static_cast<unsigned>(-low_),
                    static_cast<unsigned>(depth_ - low_),
                    static_cast<unsigned>(peak_),
                    has_long_tag_,
                    __any_sync(whole_warp, is_flawed_) != 0};
    for (unsigned i = lane_index(); i < tile.starts; i += warp_threads) records_.starts(tile)[i] = stack(i);
    return tile;
  }

 private:
  /// The innermost open element at a tag.
  struct Enclosing {
    StartRecord start;
    bool is_outside;
    int ends_before;
  };

  __device__ StartRecord& stack(unsigned height) {
    return height < shared_stack ? memory_.stack[height] : deep_stack_[height];
  }

  /// What encloses a tag is the last start tag that led to its depth: one of this round, or else one on the stack.
  __device__ Enclosing nest(Kind kind, bool is_element, StartRecord own) {
    const unsigned opening = __ballot_sync(whole_warp, kind == Kind::start);
    const unsigned closing = __ballot_sync(whole_warp, kind == Kind::end);
    const int depth = depth_ + __popc(opening & lanes_below()) - __popc(closing & lanes_below());
    if (is_element) peak_ = max(peak_, depth + 1);
    // For the lane of <c>:
    //   tags         <a>  <b>  </b>  <c>
    //   depth        0    1    2     1     before the tag
    //   peers        0    1    0     1     at the same depth
    //   peers >> 1   1    0    1     0     led to that depth
    //   openers      1    0    0     0     and are earlier start tags; the last of them encloses it
    const unsigned peers = __match_any_sync(whole_warp, depth);
    const unsigned openers = peers >> 1 & opening & lanes_below();
    const unsigned own_packed = own.position | own.element << 16;
    const int last_opener = 31 - __clz(openers);
    const unsigned packed = __shfl_sync(whole_warp, own_packed, last_opener);

    Enclosing enclosing{{static_cast<std::uint16_t>(packed), static_cast<std::uint16_t>(packed >> 16)},
                        openers == 0 && depth <= low_,
                        -depth};
    if (openers == 0 && !enclosing.is_outside) enclosing.start = stack(depth - low_ - 1);
    low_ -= __popc(closing & __ballot_sync(whole_warp, enclosing.is_outside));
    depth_ += __popc(opening) - __popc(closing);
    // A start tag stays open if no later tag, and not the round's end, is back at its depth.
    __syncwarp();
    if (kind == Kind::start && peers >> lane_index() == 1 && depth < depth_) stack(depth - low_) = own;
    __syncwarp();
    return enclosing;
  }

  const DeviceText& text_;
  std::uint64_t start_;
  WarpMemory& memory_;

  TileRecords records_;
  AttributeRecord* attribute_records_;
  StartRecord* deep_stack_;
  unsigned elements_ = 0;
  unsigned attributes_ = 0;
  unsigned long_attributes_ = 0;
  int depth_ = 0;
  int low_ = 0;
  /// These two are each lane's own.
  int peak_ = 0;
  bool is_flawed_ = false;
  bool has_long_tag_ = false;
};

/// A warp's share of the records, in Tile::record_unit.
struct Slab {
  std::uint32_t next = 0;
  std::uint32_t end = 0;

  /// Takes a new slab unless this one has room for `units`. Returns false if the workspace is exhausted.
  __device__ bool reserve(unsigned units, const Workspace& workspace) {
    if (next + units <= end) return true;
    std::uint64_t first = 0;
    if (lane_index() == 0) first = atomic_add(&workspace.report->records, slab_records);
    first = __shfl_sync(whole_warp, first, 0);
    if (first + slab_records > workspace.record_capacity) return false;
    next = first / Tile::record_unit;
    end = next + slab_records / Tile::record_unit;
    return true;
  }
};

__device__ unsigned units_for(unsigned records) { return (records + Tile::record_unit - 1) / Tile::record_unit; }

/// `inside` is the state in which the tile starts. It becomes the one in which the next must be parsed.
__device__ __forceinline__ Tile parse_tile(const DeviceText& text, std::uint64_t start, Inside& inside,
                                           const Workspace& workspace, WarpMemory& memory, Slab& slab) {
  const Inside entry = inside;
  memory.tile.load(text, start);
  if (!memory.tile.may_hold('<') && (entry == Inside::content || !memory.tile.may_hold('>'))) return {};
  const uint4 halo = StagedTile::request_halo(text, start);
  LaneBits marks = memory.tags.find_marks(memory.tile);
  memory.tile.complete(halo);
  const TileReader reader = memory.tile.reader();
  TileTags::Counts counts = memory.tags.list(reader, marks);
  if (counts.may_have_section || entry != Inside::content) {
    memory.tile.load_look_back(text, start);
    inside = memory.tags.mask_sections(memory.tile, marks, entry);
    if (inside != Inside::content && closes_soon(reader, inside)) inside = Inside::content;
    counts = memory.tags.list(reader, marks);
  }
  if (counts.tags == 0 || counts.tags > TileTags::capacity) return {.is_flawed = counts.tags > 0};

  const unsigned elements = counts.tags - counts.end_tags;
  const unsigned end_units = units_for(counts.end_tags + 1);
  const unsigned stack_records = elements / 2 + 1;
  if (!slab.reserve(end_units + units_for(elements + most_attributes + 2 * stack_records), workspace)) return {};
  const std::uint32_t first = slab.next + end_units;
  const TileRecords records = records_of(workspace, {first});
  PartialTree tree(text, start, memory, records, elements,
                   reinterpret_cast<StartRecord*>(records.base + elements + most_attributes + stack_records));
  const MarkedReader marked = memory.tile.mark(memory.name_ends, memory.value_ends);
  for (unsigned i = lane_index(); i - lane_index() < counts.tags; i += warp_threads)
    tree.add(marked, i < counts.tags, i < counts.tags ? memory.tags.positions()[i] : 0);
  const Tile tile = tree.finish(first);
  slab.next = first + units_for(elements + tile.attribute_records + (tile.starts + 1) / 2);
  return tile;
}

/// Repairing pays only where few tiles need it. Past that, every queue is emptied.
__device__ void note_open_tile(const DeviceText& text, const Workspace& workspace, std::uint64_t index) {
  constexpr unsigned tiles_a_repair = 16;
  constexpr unsigned spare_repairs = 256;
  std::uint32_t before = 0;
  if (lane_index() == 0) before = atomic_add(&workspace.report->open_tiles, 1);
  if (__shfl_sync(whole_warp, before, 0) < index / tiles_a_repair + spare_repairs && index + 1 < text.tiles) return;
  workspace.report->has_long_section = true;
  atomicMax(&workspace.queues[lane_index()].taken, text.tiles);
}

__global__ void __launch_bounds__(block_warps* warp_threads, blocks_per_multiprocessor)
    parse_each_tile(const __grid_constant__ DeviceText text, const __grid_constant__ Workspace workspace,
                    const Transition* transitions, Inside entry) {
  __shared__ WarpMemory memories[block_warps];
  WarpMemory& memory = memories[threadIdx.x / warp_threads];
  Slab slab;
  // Tiles differ a hundredfold in their work, so after its first a warp takes whichever is next in its queue.
  const unsigned warp = thread_index() / warp_threads;
  const unsigned queue = warp % TileQueue::count;
  const unsigned first_queued = (thread_count() / warp_threads - queue + TileQueue::count - 1) / TileQueue::count;
  for (std::uint64_t index = warp; index < text.tiles;) {
    std::uint32_t taken = 0;
    // The compiler would share the result of an atomicAdd among the lanes, which would then wait for it here.
    if (lane_index() == 0) taken = atomicInc(&workspace.queues[queue].taken, UINT32_MAX);
    Inside inside = transitions == nullptr ? Inside::content : transitions[index](entry);
    const Tile tile = parse_tile(text, index * tile_bytes, inside, workspace, memory, slab);
    if (lane_index() == 0) {
      workspace.tiles[index] = tile;
      workspace.guessed_exits[index] = inside;
    }
    if (transitions == nullptr && inside != Inside::content) note_open_tile(text, workspace, index);
    index = (std::uint64_t{first_queued} + __shfl_sync(whole_warp, taken, 0)) * TileQueue::count + queue;
  }
}

/// Whether a repair starts after this tile: it ends in a section, and the one before seemed not to.
__device__ bool starts_repair(const Workspace& workspace, std::uint64_t index) {
  const Inside* exits = workspace.guessed_exits;
  return exits[index] != Inside::content && (index == 0 || exits[index - 1] == Inside::content);
}

/// Parses the tiles again that follow a section's start, until the guesses hold again. It gives up on a long section,
/// and where it meets the start of another repair, which then rests on a wrong guess.
__global__ void __launch_bounds__(block_warps* warp_threads)
    repair_tiles(const __grid_constant__ DeviceText text, const __grid_constant__ Workspace workspace) {
  constexpr unsigned most_repaired_tiles = 12;
  __shared__ WarpMemory memories[block_warps];
  const bool is_needed = workspace.report->open_tiles > 0 && !workspace.report->has_long_section;
  if (!__all_sync(whole_warp, is_needed)) return;
  Slab slab;
  const std::size_t warps = thread_count() / warp_threads;
  for (std::uint64_t first = thread_index() / warp_threads; first < text.tiles; first += warps * warp_threads) {
    const std::uint64_t own = first + lane_index() * warps;
    unsigned lanes = __ballot_sync(whole_warp, own < text.tiles && starts_repair(workspace, own));
    for (; lanes != 0; lanes &= lanes - 1) {
      const std::uint64_t start = first + (__ffs(lanes) - 1) * warps;
      Inside inside = workspace.guessed_exits[start];
      for (std::uint64_t index = start + 1;
           inside != Inside::content || workspace.guessed_exits[index - 1] != Inside::content; ++index) {
        if (index == text.tiles || index - start > most_repaired_tiles || starts_repair(workspace, index)) {
          workspace.report->has_long_section = true;
          return;
        }
        const Tile tile =
            parse_tile(text, index * tile_bytes, inside, workspace, memories[threadIdx.x / warp_threads], slab);
        if (lane_index() == 0) workspace.tiles[index] = tile;
      }
    }
  }
}

}  // namespace

unsigned resident_warps() {
  int blocks = 0;
  check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, parse_each_tile, block_warps * warp_threads, 0),
             "sizing a grid");
  // Every queue needs a warp.
  return std::max(blocks * block_warps * device_attribute(cudaDevAttrMultiProcessorCount), TileQueue::count);
}

void parse_tiles(const DeviceText& text, const Workspace& workspace, const Transition* transitions, Inside entry,
                 unsigned warps, cudaStream_t stream) {
  const Grid grid{divide_up(std::min(warps, text.tiles), block_warps), block_warps * warp_threads};
  launch("parse_each_tile", parse_each_tile, grid, stream, text, workspace, transitions, entry);
  if (transitions == nullptr) launch("repair_tiles", repair_tiles, grid, stream, text, workspace);
}

}  // namespace breakeven::xml
