#pragma once

#include "impls/bzip2/core/grid/batch.hpp"
#include "impls/bzip2/core/grid/words.hpp"
#include "impls/bzip2/core/huffman.hpp"

/// The steps that read the compressed bytes.
namespace breakeven::bzip2::grid {

/// Counts all marks, and lists as many as there is room for, in any order.
struct FindMarks {
  static constexpr std::size_t bytes_a_thread = 32;

  Window window;
  const MarkFilter* filter;
  std::uint64_t* marks;
  std::size_t room;
  unsigned long long* count;

  BREAKEVEN_HOST_DEVICE void operator()(std::size_t thread) const {
    find_marks(window, thread * bytes_a_thread, (thread + 1) * bytes_a_thread, *filter, [this](std::uint64_t bit) {
#ifdef __CUDA_ARCH__
      const std::size_t place = atomicAdd(count, 1);
#else
      const std::size_t place = (*count)++;
#endif
      if (place < room) marks[place] = bit;
    });
  }
};

struct ReadGap {
  Window window;
  std::uint64_t bit;
  bool is_in_stream;
  Gap* gap;

  BREAKEVEN_HOST_DEVICE void operator()(std::size_t /*thread*/) const { *gap = read_gap(window, bit, is_in_stream); }
};

/// Each word starts where the one before ends, so one thread reads all of a block's. It does nothing else.
struct ReadSymbols {
  /// With tables of this size, the shared memory of an H100's multiprocessor holds those of 19 blocks.
  static constexpr int table_bits = 9;
  using Scratch = BlockHeader<table_bits>;
  /// Threads that share a warp would hold each other up at every long word.
  static constexpr unsigned threads_together = 1;

  Window window;
  const std::uint64_t* marks;
  Batch batch;

  BREAKEVEN_HOST_DEVICE void operator()(std::size_t index, Scratch& header) const {
    Workspace& workspace = batch.workspaces[index];
    const Window reach = reach_of(window, marks[index]);
    BitReader reader(reach, marks[index]);
    Block block{};
    Selectors selectors;
    const Fault fault =
        header.read(reader, block, selectors) ? read_groups(header, selectors, reader, workspace) : Fault::tables;
    end_symbols(window, reach, reader.position(), fault, block);
    batch.blocks[index] = block;
    if (block.fault != Fault::none) return;
    // A WordReader loads all of the last word.
    for (std::uint32_t at = workspace.symbol_count; at % 4 != 0; ++at)
      store_aligned(reinterpret_cast<char*>(workspace.symbols_then_slots) + 2 * at, std::uint16_t{0});
    for (unsigned place = 0; place < 256; ++place) workspace.first_places[header.list[place]] = place;
    for (std::uint32_t chunk = 0; chunk < workspace.chunk_count(); ++chunk)
      workspace.chunks[chunk].digits = digits_before(workspace, chunk * chunk_symbols);
  }

 private:
  BREAKEVEN_HOST_DEVICE static Fault read_groups(const Scratch& header, Selectors& selectors, BitReader& reader,
                                                 Workspace& workspace) {
    using Table = Code<table_bits>;
    auto* const symbols = reinterpret_cast<char*>(workspace.symbols_then_slots);
    // Each symbol gives at least one row, and the block's end is one more.
    for (std::uint32_t count = 0; count <= most_packed_bytes;) {
      if (!selectors.has_more() || reader.is_past_end()) return Fault::code;
      const Table& code = header.codes[selectors.next()];
      for (const std::uint32_t end = least(count + group_symbols, most_packed_bytes + 1); count < end; ++count) {
        unsigned entry = code.table[reader.peek() >> (32 - table_bits)];
        // One rare branch serves the long words and the block's end.
        if (entry >= end_symbol << Table::length_bits) {
          if (Table::symbol_of(entry) == Table::no_symbol) entry = code.long_entry(reader.peek());
          if (Table::symbol_of(entry) >= end_symbol) {
            reader.skip(Table::length_of(entry));
            workspace.symbol_count = count;
            return Table::symbol_of(entry) == end_symbol ? Fault::none : Fault::code;
          }
        }
        reader.skip(Table::length_of(entry));
        store_aligned(symbols + 2 * count, static_cast<std::uint16_t>(Table::symbol_of(entry)));
      }
    }
    return Fault::overfull;
  }

  BREAKEVEN_HOST_DEVICE static std::uint32_t digits_before(const Workspace& workspace, std::uint32_t at) {
    std::uint32_t digits = 0;
    while (digits < least(at, most_run_digits) &&
           element_of<std::uint16_t>(workspace.symbols_then_slots, at - digits - 1) < run_symbols)
      ++digits;
    return digits;
  }
};

}  // namespace breakeven::bzip2::grid
