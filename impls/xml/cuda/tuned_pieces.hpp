#pragma once

#include <bit>

#include "harness/runtime/device_array.hpp"
#include "impls/xml/core/outline.hpp"
#include "impls/xml/cuda/tuned_kernels.hpp"
#include "impls/xml/source.hpp"

namespace breakeven::xml {

struct DeviceArrays {
  DeviceArray<Element> elements;
  DeviceArray<Attribute> attributes;
};

/// Runs the tuned kernels on one piece, and owns their memory. It enqueues all of them with the room that it has, and
/// only starts again with more if their report asks for that.
class PieceParser {
 public:
  PieceParser();

  /// `bytes` are on the GPU, and start at the cursor of `before`. The arrays get `head`, and then the piece's elements.
  /// Waits for `stream`. Returns the piece's outline without its names, or nothing if the text breaks the rules.
  std::optional<Outline> parse(std::span<const char> bytes, Rules rules, const Outline& before, const Tree& head,
                               DeviceArrays& arrays, cudaStream_t stream, std::size_t batch = 0);

 private:
  Workspace make_workspace(const DeviceText& text);
  Output make_output(const DeviceText& text, const Outline& before, const Tree& head, DeviceArrays& arrays,
                     Preparation& preparation);
  Outline read_outline(const Totals& totals) const;
  /// The full check of a piece that has been parsed. `transitions` is null unless the parse needed them.
  bool passes_check(const DeviceText& text, Rules rules, Inside entry, const Transition* transitions,
                    const Output& output, const Totals& totals, cudaStream_t stream, std::size_t batch);

  static constexpr int usual_unresolved_tags = 64;

  int multiprocessors_;
  unsigned warps_;
  /// The most that a piece has needed, as Output::room counts it.
  Totals needs_{.depth = usual_unresolved_tags, .low = usual_unresolved_tags};
  DeviceArray<TileQueue> queues_;
  DeviceArray<Tile> tiles_;
  DeviceArray<Inside> guessed_exits_;
  DeviceArray<std::uint64_t> records_;
  DeviceArray<Totals> groups_;
  DeviceArray<TileStart> tile_starts_;
  DeviceArray<std::uint32_t> used_tiles_;
  DeviceArray<long long> min_depths_;
  DeviceArray<Report> report_;
  DeviceArray<Transition> transitions_;
  DeviceArray<std::byte> scan_scratch_;
  DeviceArray<std::uint64_t> outer_;
  DeviceArray<std::uint32_t> name_slots_;
  DeviceArray<Findings> findings_;
  /// These are pinned, and kernels reach them where they are.
  HostArray<std::uint64_t> staged_words_;
  HostArray<UnresolvedPlace> unresolved_;
  HostArray<Report> host_report_;
  HostArray<Findings> host_findings_;
};

/// Fills in the names of the outline's unresolved tags, from the text that holds them.
void name_unresolved(Outline& outline, const Piece& text);

/// Returns a Source that fetches what is read of `text`, and waits for the stream each time.
Source source_on_gpu(std::span<const char> text, cudaStream_t stream);

/// Resizes an array, and pins it with room to spare, so that it is seldom pinned again.
template <class T>
T* resize_pinned(HostArray<T>& array, std::size_t size) {
  constexpr std::size_t steps_per_doubling = 4;
  constexpr std::size_t smallest_step = 512;
  const std::size_t step = std::max(std::bit_floor(size) / steps_per_doubling, smallest_step);
  array.resize((size / step + 1) * step);
  array.pin();
  array.resize(size);
  return array.data();
}

}  // namespace breakeven::xml
