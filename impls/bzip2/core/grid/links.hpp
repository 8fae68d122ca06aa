#pragma once

#include "impls/bzip2/core/grid/batch.hpp"
#include "impls/bzip2/core/grid/words.hpp"

/// The steps from symbols to links. A chunk does not know the list that it starts with, so it works on the list's
/// places, and only afterwards is each byte traced through all the chunks.
namespace breakeven::bzip2::grid {

/// Returns the rows that a symbol stands for, given the digits of a run before it, and updates those. A run that is too
/// long still counts as more than a block holds.
BREAKEVEN_HOST_DEVICE inline std::uint32_t rows_of(unsigned symbol, std::uint32_t& digits) {
  const bool is_run = symbol < run_symbols;
  const std::uint32_t rows = is_run ? (symbol + 1) << digits : 1;
  digits = is_run ? least(digits + 1, most_run_digits) : 0;
  return rows;
}

/// Replaces each symbol's place in the present list by the place that its byte had at the chunk's start, and counts the
/// rows of each.
struct MoveToFront {
  static constexpr std::uint32_t threads = most_chunks;
  static constexpr unsigned threads_together = 32;
  /// The list, four places to a word, and each place's rows. One more word keeps neighbouring threads in different
  /// banks.
  struct Scratch {
    std::uint32_t words[65];
    std::uint32_t rows[256];
  };

  BREAKEVEN_HOST_DEVICE void run(const Block& /*block*/, Workspace& workspace, std::uint32_t index,
                                 Scratch& list) const {
    if (index >= workspace.chunk_count()) return;
    Chunk& chunk = workspace.chunks[index];
    for (unsigned word = 0; word < 64; ++word) list.words[word] = 0x03020100 + word * 0x04040404;
    for (std::uint32_t& rows : list.rows) rows = 0;

    const std::uint32_t first = index * chunk_symbols;
    WordReader<std::uint16_t> symbols(workspace.symbols_then_slots, first);
    WordWriter<std::uint16_t> places(workspace.symbols_then_slots + first / 4);
    std::uint32_t digits = chunk.digits;
    std::uint32_t total = 0;
    for (std::uint32_t left = least(chunk_symbols, workspace.symbol_count - first); left > 0; --left) {
      const unsigned symbol = symbols.next();
      const unsigned place = take(list, symbol < run_symbols ? 0 : symbol - 1);
      const std::uint32_t rows = rows_of(symbol, digits);
      list.rows[place] += rows;
      total = least(total + rows, most_packed_bytes + 1);
      places.put(symbol < run_symbols ? symbol : place + run_symbols);
    }
    places.finish();
    chunk.rows = total;
    for (unsigned place = 0; place < 256; ++place) {
      chunk.last_places[at(list, place)] = place;
      chunk.by_place[place] = list.rows[place];
    }
  }

 private:
  BREAKEVEN_HOST_DEVICE static unsigned at(const Scratch& list, unsigned place) {
    return list.words[place / 4] >> (place % 4 * 8) & 255;
  }

  BREAKEVEN_HOST_DEVICE static unsigned take(Scratch& list, unsigned place) {
    const unsigned taken = at(list, place);
    std::uint32_t carried = taken;
    for (unsigned word = 0; word < place / 4; ++word) {
      const std::uint32_t old = list.words[word];
      list.words[word] = old << 8 | carried;
      carried = old >> 24;
    }
    // In the last word, only the bytes up to the place move: 0x0000ffff for its second byte.
    const std::uint32_t moving = ~0U >> (24 - place % 4 * 8);
    std::uint32_t& last = list.words[place / 4];
    last = (last & ~moving) | ((last << 8 | carried) & moving);
    return taken;
  }
};

/// Adds up the chunks' rows.
struct PlaceChunks {
  static constexpr std::uint32_t threads = 1;

  BREAKEVEN_HOST_DEVICE void run(Block& block, Workspace& workspace, std::uint32_t /*thread*/) const {
    std::uint32_t rows = 0;
    for (std::uint32_t i = 0; i < workspace.chunk_count(); ++i) {
      workspace.chunks[i].first_row = rows;
      rows += workspace.chunks[i].rows;
    }
    block.packed_bytes = rows;
    block.fault = rows > most_packed_bytes ? Fault::overfull : block.origin >= rows ? Fault::origin : Fault::none;
  }
};

/// Follows one byte through the lists, and tells each chunk the byte and its rows so far.
struct TraceBytes {
  static constexpr std::uint32_t threads = 256;

  BREAKEVEN_HOST_DEVICE void run(const Block& /*block*/, Workspace& workspace, std::uint32_t byte) const {
    unsigned place = workspace.first_places[byte];
    std::uint32_t rows = 0;
    for (std::uint32_t i = 0; i < workspace.chunk_count(); ++i) {
      Chunk& chunk = workspace.chunks[i];
      const std::uint32_t here = chunk.by_place[place];
      chunk.by_place[place] = rows << link_shift | byte;
      rows += here;
      place = chunk.last_places[place];
    }
    workspace.first_rows[byte] = rows;
  }
};

struct PlaceBytes {
  static constexpr std::uint32_t threads = 1;

  BREAKEVEN_HOST_DEVICE void run(const Block& /*block*/, Workspace& workspace, std::uint32_t /*thread*/) const {
    std::uint32_t rows = 0;
    for (std::uint32_t& entry : workspace.first_rows) {
      const std::uint32_t own = entry;
      entry = rows;
      rows += own;
    }
  }
};

/// Writes links in order, up to eight at a time, as whole sectors. Call finish() after the last.
class LinkWriter {
 public:
  BREAKEVEN_HOST_DEVICE LinkWriter(Workspace& workspace, std::uint32_t first_row)
      : links_(reinterpret_cast<char*>(workspace.links)), first_row_(first_row), row_(first_row) {}

  /// Takes as many rows of a run as its sector has room for, and returns their number.
  BREAKEVEN_HOST_DEVICE std::uint32_t put(std::uint32_t link, std::uint32_t rows) {
    const std::uint32_t held = row_ % in_a_sector;
    for (std::uint32_t i = 0; i < in_a_sector; ++i)
      sector_[i] = i < held ? sector_[i] : link + ((i - held) << link_shift);
    const std::uint32_t count = least(rows, in_a_sector - held);
    row_ += count;
    if (row_ % in_a_sector != 0) return count;
    if (row_ < first_row_ + in_a_sector) {
      store_singly(row_ - in_a_sector);
    } else {
      char* const end = links_ + std::size_t{4} * row_;
      store_aligned(end - 32, Four{sector_[0], sector_[1], sector_[2], sector_[3]});
      store_aligned(end - 16, Four{sector_[4], sector_[5], sector_[6], sector_[7]});
    }
    return count;
  }

  BREAKEVEN_HOST_DEVICE void finish() { store_singly(row_ - row_ % in_a_sector); }

 private:
  static constexpr std::uint32_t in_a_sector = 8;

  struct alignas(16) Four {
    std::uint32_t a, b, c, d;
  };

  /// For a sector that another chunk has a part of.
  BREAKEVEN_HOST_DEVICE void store_singly(std::uint32_t start) {
    for (std::uint32_t i = 0; i < in_a_sector; ++i) {
      if (start + i >= first_row_ && start + i < row_) store_aligned(links_ + std::size_t{4} * (start + i), sector_[i]);
    }
  }

  char* links_;
  std::uint32_t first_row_;
  std::uint32_t row_;
  std::uint32_t sector_[in_a_sector]{};
};

struct WriteLinks {
  static constexpr std::uint32_t threads = most_chunks;
  static constexpr unsigned threads_together = 32;
  /// The next link for each place's byte. One more word keeps neighbouring threads in different banks.
  struct Scratch {
    std::uint32_t links[257];
  };

  BREAKEVEN_HOST_DEVICE void run(const Block& /*block*/, Workspace& workspace, std::uint32_t index,
                                 Scratch& next) const {
    if (index >= workspace.chunk_count()) return;
    const Chunk& chunk = workspace.chunks[index];
    for (unsigned place = 0; place < 256; ++place)
      next.links[place] = chunk.by_place[place] + (workspace.first_rows[chunk.by_place[place] & 255] << link_shift);

    WordReader<std::uint16_t> symbols(workspace.symbols_then_slots, index * chunk_symbols);
    LinkWriter links(workspace, chunk.first_row);
    std::uint32_t digits = chunk.digits;
    unsigned place = 0;
    std::uint32_t link = next.links[0];
    std::uint32_t repeats = 0;
    // This is one loop over rows, and not one over each symbol's, so that a warp does not wait for its longest run.
    for (std::uint32_t left = chunk.rows; left > 0;) {
      if (repeats == 0) {
        const unsigned symbol = symbols.next();
        repeats = rows_of(symbol, digits);
        if (symbol >= run_symbols) {
          next.links[place] = link;
          place = symbol - run_symbols;
          link = next.links[place];
        }
      }
      const std::uint32_t count = links.put(link, repeats);
      link += count << link_shift;
      left -= count;
      repeats -= count;
    }
    links.finish();
  }
};

}  // namespace breakeven::bzip2::grid
