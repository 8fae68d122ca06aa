#include "impls/xml/cuda/tuned_pieces.hpp"

#include <cstring>

#include "harness/runtime/parallel.hpp"
#include "impls/xml/core/checks/attributes.hpp"
#include "impls/xml/core/phases.hpp"

namespace breakeven::xml {
namespace {

/// Tiles start at multiples of this address, so that a warp reads whole cache lines.
constexpr std::size_t tile_alignment = 256;

DeviceText describe(std::span<const char> text, std::uint64_t offset) {
  const std::uint64_t begin = reinterpret_cast<std::uintptr_t>(text.data()) % tile_alignment;
  const std::uint64_t size = begin + text.size();
  return {text.data() - begin, begin, size, offset - begin, static_cast<std::uint32_t>(divide_up(size, tile_bytes))};
}

}  // namespace

PieceParser::PieceParser()
    : multiprocessors_(device_attribute(cudaDevAttrMultiProcessorCount)), warps_(resident_warps()) {
  resize_pinned(host_report_, 1);
  resize_pinned(host_findings_, 1);
}

Workspace PieceParser::make_workspace(const DeviceText& text) {
  // A first guess, which is enough for a gigabyte of a dense document. A parse that needs more starts again.
  constexpr std::size_t records_per_tile = 400;
  constexpr std::uint32_t most_tiles = 1 << 18;
  records_.reserve(std::size_t{std::min(warps_, text.tiles)} * slab_records +
                   std::min(text.tiles, most_tiles) * records_per_tile);
  const std::size_t groups = divide_up(text.tiles, group_tiles);
  const std::size_t stride = groups * group_tiles;
  return {.queues = queues_.reserve(TileQueue::count),
          .tiles = tiles_.reserve(text.tiles),
          .guessed_exits = guessed_exits_.reserve(text.tiles),
          .records = records_.data(),
          .record_capacity = std::min(records_.capacity(), std::size_t{UINT32_MAX - slab_records} * Tile::record_unit),
          .groups = groups_.reserve(groups),
          .tile_starts = tile_starts_.reserve(text.tiles),
          .used_tiles = used_tiles_.reserve(text.tiles),
          .min_depths = {min_depths_.reserve(MinDepths::heights * stride), stride},
          .report = report_.reserve(1)};
}

Output PieceParser::make_output(const DeviceText& text, const Outline& before, const Tree& head, DeviceArrays& arrays,
                                Preparation& preparation) {
  arrays.elements.reserve(head.elements.size() + needs_.elements);
  arrays.attributes.reserve(head.attributes.size() + needs_.attributes);
  resize_pinned(unresolved_, needs_.low + needs_.depth);

  const std::size_t last_outer = std::min(before.starts.size(), text.size / shortest_end_tag);
  std::uint64_t* words =
      resize_pinned(staged_words_, last_outer + 1 + (head.elements.bytes() + head.attributes.bytes()) / sizeof(*words));
  for (std::size_t closed = 0; closed <= last_outer; ++closed) words[closed] = before.parent_after(closed);
  WordCopy* copy = preparation.copies;
  *copy = {outer_.reserve(last_outer + 1), words, last_outer + 1};
  const auto stage = [&](const auto& from, auto& to) {
    words += copy->words;
    if (from.size() > 0) std::memcpy(words, from.data(), from.bytes());
    *++copy = {reinterpret_cast<std::uint64_t*>(to.data()), words, from.bytes() / sizeof(*words)};
  };
  stage(head.elements, arrays.elements);
  stage(head.attributes, arrays.attributes);

  return {.elements = arrays.elements.data() + head.elements.size(),
          .attributes = arrays.attributes.data() + head.attributes.size(),
          .ends = unresolved_.data(),
          .starts = unresolved_.data() + needs_.low,
          .report = host_report_.data(),
          .room = {arrays.elements.capacity() - head.elements.size(),
                   arrays.attributes.capacity() - head.attributes.size(), needs_.depth, needs_.low},
          .first_element = before.elements,
          .first_attribute = before.attributes,
          .outer = outer_.data(),
          .last_outer = last_outer};
}

Outline PieceParser::read_outline(const Totals& totals) const {
  Outline outline{.elements = totals.elements, .attributes = totals.attributes, .peak = totals.peak};
  for (const UnresolvedPlace& end : std::span(unresolved_.data(), -totals.low)) outline.ends.push_back({end.offset});
  for (const UnresolvedPlace& start : std::span(unresolved_.data() + needs_.low, totals.depth - totals.low))
    outline.starts.push_back({.offset = start.offset, .id = start.id});
  return outline;
}

bool PieceParser::passes_check(const DeviceText& text, Rules rules, Inside entry, const Transition* transitions,
                               const Output& output, const Totals& totals, cudaStream_t stream, std::size_t batch) {
  const CheckJob job{.text = text,
                     .keeps_unknown_entities = rules.keeps_unknown_entities,
                     .elements = output.elements,
                     .element_count = totals.elements,
                     .attributes = output.attributes,
                     .attribute_count = totals.attributes,
                     .first_attribute = output.first_attribute,
                     .slots = name_slots_.reserve(DuplicateFinder::slots_per_attribute * output.room.attributes),
                     .findings = findings_.reserve(1),
                     .host_findings = host_findings_.data()};
  const Findings& findings = host_findings_[0];
  device_phase(phases::check, stream, batch, [&] { check_bytes_and_tags(job, stream); });
  synchronize(stream);
  if (findings.is_flawed) return false;
  if (!findings.has_doubts && entry == Inside::content) return true;

  device_phase(phases::check, stream, batch, [&] {
    if (transitions == nullptr) {
      transitions = transitions_.reserve(text.tiles + 1);
      find_transitions(text, transitions_.data(), scan_scratch_, stream);
    }
    settle_doubts(job, transitions, entry, stream);
  });
  synchronize(stream);
  return !findings.is_flawed;
}

std::optional<Outline> PieceParser::parse(std::span<const char> bytes, Rules rules, const Outline& before,
                                          const Tree& head, DeviceArrays& arrays, cudaStream_t stream,
                                          std::size_t batch) {
  const DeviceText text = describe(bytes, before.cursor.at);
  const Inside entry = before.cursor.inside;
  const Report& report = host_report_[0];
  const Transition* transitions = nullptr;
  Transition whole;
  for (bool needs_transitions = entry != Inside::content;; needs_transitions = report.has_long_section) {
    const auto enqueue = [&](const PhaseLabel& label, const auto& work) { device_phase(label, stream, batch, work); };
    if (needs_transitions) {
      transitions = transitions_.reserve(text.tiles + 1);
      enqueue(phases::sections, [&] { find_transitions(text, transitions_.data(), scan_scratch_, stream); });
    }
    Preparation preparation{};
    const Workspace workspace = make_workspace(text);
    const Output output = make_output(text, before, head, arrays, preparation);
    enqueue(phases::parse, [&] {
      prepare(text, workspace, preparation, stream);
      parse_tiles(text, workspace, transitions, entry, warps_, stream);
    });
    enqueue(phases::merge, [&] { sum_tiles(text, workspace, stream); });
    enqueue(phases::fill, [&] { fill_tree(text, workspace, output, multiprocessors_, stream); });
    if (needs_transitions) copy_async(&whole, transitions + text.tiles, sizeof(whole), stream);
    synchronize(stream);
    if (report.has_long_section) continue;

    const Totals& totals = report.totals;
    if (totals.flawed_tiles > 0 || report.has_mismatch) return std::nullopt;
    if (report.records > workspace.record_capacity) {
      records_.reserve(2 * records_.capacity());
    } else if (!output.holds(totals)) {
      needs_ = {std::max(needs_.elements, totals.elements), std::max(needs_.attributes, totals.attributes),
                std::max(needs_.depth, totals.depth - totals.low), std::max(needs_.low, -totals.low)};
    } else {
      if (rules.checks && !passes_check(text, rules, entry, transitions, output, totals, stream, batch))
        return std::nullopt;
      Outline outline = read_outline(totals);
      outline.cursor = {before.cursor.at + bytes.size(), whole(entry)};
      return outline;
    }
  }
}

Source source_on_gpu(std::span<const char> text, cudaStream_t stream) {
  return {text.size(), [=](std::uint64_t offset, std::span<char> bytes) {
            copy_async(bytes.data(), text.data() + offset, bytes.size(), stream);
            synchronize(stream);
          }};
}

void name_unresolved(Outline& outline, const Piece& text) {
  for (UnresolvedTag& end : outline.ends) end.name = name_at(text, end.offset + 2 - text.offset);
  for (UnresolvedTag& start : outline.starts) start.name = name_at(text, start.offset + 1 - text.offset);
}

}  // namespace breakeven::xml
