// Host text through the GPU. While one chunk is parsed, the next two travel up and the last one's elements down.
#include <array>

#include "harness/runtime/cuda/scopes.hpp"
#include "harness/runtime/pipeline.hpp"
#include "impls/xml/core/backends.hpp"
#include "impls/xml/core/phases.hpp"
#include "impls/xml/core/pieces.hpp"
#include "impls/xml/cuda/tuned_pieces.hpp"

namespace breakeven::xml {
namespace {

constexpr std::size_t smallest_chunk = std::size_t{4} << 20;
constexpr std::size_t largest_chunk = std::size_t{16} << 20;
constexpr int upload_lanes = 3;

/// The start of `rest`, of about `size` bytes.
std::string_view next_chunk(std::string_view rest, std::size_t size) {
  for (; size < rest.size(); size *= 2) {
    if (const std::size_t cut = safe_cut(rest.substr(0, size), Inside::content); cut > 0) return rest.substr(0, cut);
  }
  return rest;
}

class CudaScanner final : public Scanner {
 public:
  explicit CudaScanner(const Options& options)
      : chunk_bytes_(options.chunk_bytes),
        pipeline_(upload_lanes, options.thread_count(), phases::upload, &phases::stage) {
    piece_bytes = largest_chunk;
    sends_pieces = true;
  }

  void while_sending(const Piece& piece, const std::function<void()>& work) override {
    if (piece.text.size() > (chunk_bytes_ > 0 ? chunk_bytes_ : largest_chunk)) return work();
    const auto next = [&](std::size_t index) -> std::optional<StagedPipeline::Input> {
      if (index > 0) return std::nullopt;
      return StagedPipeline::Input{std::as_bytes(std::span(piece.text))};
    };
    const int callers_device = current_device();
    const auto process = [&](std::size_t, const StagedPipeline::Input& on_device) {
      // The work calls the user's code, which must find its own GPU selected.
      const DeviceScope callers_scope(callers_device);
      const auto forget = [](CudaScanner* scanner) { scanner->sent_ = {}; };
      const std::unique_ptr<CudaScanner, decltype(forget)> sending(this, forget);
      sent_ = on_device.bytes;
      work();
      return true;
    };
    const DeviceScope scope(device_);
    pipeline_.run_in_order({.stream = kernels_.get(), .stage_input = false, .next = next, .process = process});
  }

  bool scan(const Piece& piece, Rules rules, Outline& outline, Tree& tree) override {
    const std::string_view rest = piece.text.substr(outline.cursor.at - piece.offset);
    if (rest.empty()) return true;
    const DeviceScope scope(device_);
    const DrainOnException drain(std::array{kernels_.get(), downloads_.get()});
    const bool is_sound = sent_.empty() ? send_and_parse(rest, piece, rules, outline, tree)
                                        : parse(sent_.last(rest.size()), piece, rules, outline, tree, 0);
    synchronize(downloads_.get());
    return is_sound;
  }

 private:
  /// `rest` is the piece's text from the outline's cursor on.
  bool send_and_parse(std::string_view rest, const Piece& piece, Rules rules, Outline& outline, Tree& tree) {
    const std::size_t chunk_bytes =
        chunk_bytes_ > 0 ? chunk_bytes_ : std::clamp(rest.size() / 16, smallest_chunk, largest_chunk);
    const auto next = [&](std::size_t) -> std::optional<StagedPipeline::Input> {
      if (rest.empty()) return std::nullopt;
      const std::string_view chunk = next_chunk(rest, chunk_bytes);
      rest.remove_prefix(chunk.size());
      return StagedPipeline::Input{std::as_bytes(std::span(chunk))};
    };
    bool is_sound = true;
    const auto process = [&](std::size_t index, const StagedPipeline::Input& on_device) {
      is_sound = parse(on_device.bytes, piece, rules, outline, tree, index);
      return is_sound;
    };
    const bool is_pageable = pinned_address(std::as_bytes(std::span(rest))) == nullptr;
    pipeline_.run_in_order({kernels_.get(), is_pageable, next, process});
    return is_sound;
  }

  /// Parses a chunk in GPU memory, and starts the download of its elements.
  bool parse(std::span<const std::byte> chunk, const Piece& piece, Rules rules, Outline& outline, Tree& tree,
             std::size_t index) {
    DeviceArrays& arrays = arrays_[index % arrays_.size()];
    const std::span text(reinterpret_cast<const char*>(chunk.data()), chunk.size());
    auto next = parser_.parse(text, rules, outline, Tree(), arrays, kernels_.get(), index);
    if (!next) return false;
    name_unresolved(*next, piece);
    if (!outline.append(*next)) return false;

    // The tree may move as it grows, and the other arrays are about to be written.
    synchronize(downloads_.get());
    const auto download = [&](auto& to, const auto& from, std::size_t count) {
      const std::size_t first = to.size();
      copy_async(resize_pinned(to, first + count) + first, from.data(), count * sizeof(*from.data()), downloads_.get());
    };
    device_phase(phases::download, downloads_.get(), index, [&] {
      download(tree.elements, arrays.elements, next->elements);
      download(tree.attributes, arrays.attributes, next->attributes);
    });
    return true;
  }

  int device_ = current_device();
  std::size_t chunk_bytes_;
  StagedPipeline pipeline_;
  /// The whole piece in GPU memory, during while_sending().
  std::span<const std::byte> sent_;
  Stream kernels_;
  Stream downloads_{"download"};
  std::array<DeviceArrays, 2> arrays_;
  PieceParser parser_;
};

}  // namespace

std::unique_ptr<Scanner> make_cuda_scanner(const Options& options) { return std::make_unique<CudaScanner>(options); }

}  // namespace breakeven::xml
