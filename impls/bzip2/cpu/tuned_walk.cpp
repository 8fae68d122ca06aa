// Each link names the next one to read, so a single walk waits for the cache at every byte. This one starts at every
// `spacing`-th row instead, keeps many of those walks going at once, and joins the segments of text that they leave.
#include <algorithm>

#include "impls/bzip2/cpu/tuned_steps.hpp"

namespace breakeven::bzip2 {
namespace {

/// Set by `bench bzip2` on English Wikipedia.
constexpr unsigned walkers = 32;
constexpr std::uint32_t spacing = 512;

/// Each walker leaves its bytes on a trail of its own. An odd number of cache lines keeps those from sharing a set.
constexpr std::size_t trail_bytes = ((most_packed_bytes / walkers + 8 * spacing) / 64 | 1) * 64;

/// What a walker has read from one starting row.
struct Segment {
  /// Where its text lies among the trails.
  std::uint32_t first = 0;
  std::uint32_t size = 0;
  std::uint32_t next_row = 0;
};

class Walk {
 public:
  Walk(const Block& block, std::uint32_t* links, const FirstRows& first_rows, std::uint8_t* trails)
      : links_(links), first_rows_(first_rows), trails_(trails), size_(block.packed_bytes), origin_(block.origin) {
    // A walker with nothing left to do goes round a row beyond the block, which leads to itself.
    idle_row_ = is_start(size_) ? size_ + 1 : size_;
    links[idle_row_] = idle_row_ << link_shift;
  }

  /// Reads segments until all are done or the trails are full. Any row is in at most one.
  void read_segments() {
    std::array<std::uint32_t, walkers> rows;
    for (unsigned walker = 0; walker < walkers; ++walker) rows[walker] = begin(walker, trail_bytes);
    // Writing a byte could change any member, so the loop works on copies.
    const std::uint32_t* const links = links_;
    const std::uint32_t* const first_rows = first_rows_.data();
    const std::uint32_t origin = origin_;
    std::uint32_t left = trail_bytes;
    while (busy_ > 1 && left > 0) {
      std::uint8_t* const place = trails_ + --left;
#pragma GCC unroll 32
      for (unsigned walker = 0; walker < walkers; ++walker) {
        const std::uint32_t link = links[rows[walker]];
        place[walker * trail_bytes] = link;
        std::uint32_t row = first_rows[link & 255] + (link >> link_shift);
        if ((row - origin) % spacing == 0) [[unlikely]]
          row = change(walker, left, row);
        __builtin_prefetch(links + row);
        rows[walker] = row;
      }
    }
    for (unsigned walker = 0; walker < walkers; ++walker) {
      if (rows[walker] != idle_row_) end(walker, left, rows[walker]);
    }
  }

  /// Goes once round the origin's cycle, from the end of `packed`, and reads alone what no segment holds. Returns the
  /// bytes at the start that are left over.
  std::uint32_t join(std::uint8_t* packed) const {
    std::uint32_t left = size_;
    std::uint32_t row = origin_;
    do {
      if (const Segment& segment = segments_[row / spacing]; is_start(row) && segment.size > 0) {
        left -= segment.size;
        std::memcpy(packed + left, trails_ + segment.first, segment.size);
        row = segment.next_row;
      } else {
        const std::uint32_t link = links_[row];
        packed[--left] = link;
        row = first_rows_[link & 255] + (link >> link_shift);
      }
    } while (row != origin_);
    return left;
  }

 private:
  bool is_start(std::uint32_t row) const { return (row - origin_) % spacing == 0; }

  /// Gives the walker the next starting row. `left` is the room on each trail, which fills from its end.
  std::uint32_t begin(unsigned walker, std::uint32_t left) {
    const std::uint32_t row = begun_ * spacing + origin_ % spacing;
    if (row >= size_) return idle_row_;
    ++busy_;
    tasks_[walker] = {begun_++, left};
    return row;
  }

  void end(unsigned walker, std::uint32_t left, std::uint32_t next_row) {
    --busy_;
    const auto first = static_cast<std::uint32_t>(walker * trail_bytes + left);
    segments_[tasks_[walker].segment] = {first, tasks_[walker].left - left, next_row};
  }

  [[gnu::noinline]] std::uint32_t change(unsigned walker, std::uint32_t left, std::uint32_t next_row) {
    end(walker, left, next_row);
    return begin(walker, left);
  }

  struct Task {
    std::uint32_t segment;
    std::uint32_t left;
  };

  const std::uint32_t* links_;
  const FirstRows& first_rows_;
  std::uint8_t* trails_;
  std::uint32_t size_;
  std::uint32_t origin_;
  std::uint32_t idle_row_;
  std::uint32_t begun_ = 0;
  unsigned busy_ = 0;
  std::array<Task, walkers> tasks_{};
  std::array<Segment, most_packed_bytes / spacing + 1> segments_;
};

}  // namespace

std::size_t trail_capacity() { return walkers * trail_bytes; }

void follow_links(const Block& block, std::uint32_t* links, const FirstRows& first_rows, std::uint8_t* trails,
                  std::uint8_t* packed) {
  Walk walk(block, links, first_rows, trails);
  walk.read_segments();
  const std::uint32_t left = walk.join(packed);
  if (left == 0) return;
  // The links of a periodic text form several cycles, and the origin's is one period.
  std::uint32_t filled = block.packed_bytes - left;
  std::memmove(packed, packed + left, filled);
  for (; filled < block.packed_bytes; filled *= 2)
    std::memcpy(packed + filled, packed, std::min(filled, block.packed_bytes - filled));
}

}  // namespace breakeven::bzip2
