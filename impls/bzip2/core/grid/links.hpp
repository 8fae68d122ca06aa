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
  static constexpr unsigned threads_together = 128;
  /// The list, four places to a word. One more word keeps neighbouring threads in different banks.
  struct Scratch {
    std::uint32_t words[65];
  };

  BREAKEVEN_HOST_DEVICE void run(const Block& /*block*/, Workspace& workspace, std::uint32_t index,
                                 Scratch& list) const {
    if (index >= workspace.chunk_count()) return;
    Chunk& chunk = workspace.chunks[index];
    for (unsigned word = 0; word < 64; ++word) list.words[word] = 0x03020100 + word * 0x04040404;
    for (std::uint32_t& rows : chunk.by_place) rows = 0;

    const std::uint32_t first = index * chunk_symbols;
    WordReader<std::uint16_t> symbols(workspace.symbols_then_slots, first);
    WordWriter<std::uint16_t> places(workspace.symbols_then_slots + first / 4);
    std::uint32_t digits = chunk.digits;
    std::uint32_t total = 0;
    for (std::uint32_t left = least(chunk_symbols, workspace.symbol_count - first); left > 0; --left) {
      const unsigned symbol = symbols.next();
      const unsigned place = take(list, symbol < run_symbols ? 0 : symbol - 1);
      const std::uint32_t rows = rows_of(symbol, digits);
      chunk.by_place[place] += rows;
      total = least(total + rows, most_packed_bytes + 1);
      places.put(symbol < run_symbols ? symbol : place + run_symbols);
    }
    places.finish();
    chunk.rows = total;
    for (unsigned place = 0; place < 256; ++place) chunk.last_places[at(list, place)] = place;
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

struct WriteLinks {
  static constexpr std::uint32_t threads = most_chunks;

  BREAKEVEN_HOST_DEVICE void run(const Block& /*block*/, Workspace& workspace, std::uint32_t index) const {
    if (index >= workspace.chunk_count()) return;
    Chunk& chunk = workspace.chunks[index];
    for (std::uint32_t& link : chunk.by_place) link += workspace.first_rows[link & 255] << link_shift;

    WordReader<std::uint16_t> symbols(workspace.symbols_then_slots, index * chunk_symbols);
    WordWriter<std::uint32_t> links(reinterpret_cast<char*>(workspace.links) + std::size_t{4} * chunk.first_row);
    std::uint32_t digits = chunk.digits;
    unsigned place = 0;
    std::uint32_t link = chunk.by_place[0];
    std::uint32_t repeats = 0;
    // This is one loop over rows, and not one over each symbol's, so that a warp does not wait for its longest run.
    for (std::uint32_t left = chunk.rows; left > 0; --left, --repeats) {
      if (repeats == 0) {
        const unsigned symbol = symbols.next();
        repeats = rows_of(symbol, digits);
        if (symbol >= run_symbols) {
          chunk.by_place[place] = link;
          place = symbol - run_symbols;
          link = chunk.by_place[place];
        }
      }
      links.put(link);
      link += 1 << link_shift;
    }
    links.finish();
  }
};

}  // namespace breakeven::bzip2::grid
