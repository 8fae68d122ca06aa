// Host text through the GPU. While one chunk is parsed, the next two travel up and the last one's elements down.
#include <array>

#include "harness/runtime/cuda/scopes.hpp"
#include "harness/runtime/host/streaming.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/xml/core/backends.hpp"
#include "impls/xml/core/phases.hpp"
#include "impls/xml/core/pieces.hpp"
#include "impls/xml/cuda/tuned_pieces.hpp"

namespace breakeven::xml {
namespace {

constexpr std::size_t smallest_chunk = std::size_t{4} << 20;
constexpr std::size_t largest_chunk = std::size_t{16} << 20;

/// The start of `rest`, of about `size` bytes.
std::string_view next_chunk(std::string_view rest, std::size_t size) {
  for (; size < rest.size(); size *= 2) {
    if (const std::size_t cut = safe_cut(rest.substr(0, size), Inside::content); cut > 0) return rest.substr(0, cut);
  }
  return rest;
}

class CudaScanner final : public Scanner {
 public:
  explicit CudaScanner(const Options& options) : chunk_bytes_(options.chunk_bytes), threads_(options.thread_count()) {
    piece_bytes = largest_chunk;
    sends_pieces = true;
  }

  void while_sending(const Piece& piece, const std::function<void()>& work) override {
    if (piece.text.size() > (chunk_bytes_ > 0 ? chunk_bytes_ : largest_chunk)) return work();
    const auto end = [](CudaScanner* scanner) {
      const DeviceScope scope(scanner->device_);
      scanner->is_sent_ = false;
      cudaStreamSynchronize(scanner->uploads_.get());  // whether scanned or not, its buffer is about to be reused
    };
    const std::unique_ptr<CudaScanner, decltype(end)> sending(this, end);
    {
      // The work calls the user's code, which must find its own GPU selected.
      const DeviceScope scope(device_);
      upload(piece.text, true, lanes_[0], 0);
    }
    is_sent_ = true;
    work();
  }

  bool scan(const Piece& piece, Rules rules, Outline& outline, Tree& tree) override {
    const DeviceScope scope(device_);
    const DrainOnException drain(std::array{uploads_.get(), kernels_.get(), downloads_.get()});
    std::string_view rest = piece.text.substr(outline.cursor.at - piece.offset);
    if (is_sent_ && !rest.empty()) {
      const bool is_sound = parse(piece, rules, lanes_[0], piece.text.size() - rest.size(), outline, tree, 0);
      synchronize(downloads_.get());
      return is_sound;
    }
    const std::size_t chunk_bytes =
        chunk_bytes_ > 0 ? chunk_bytes_ : std::clamp(rest.size() / 16, smallest_chunk, largest_chunk);
    const bool is_pinned = pinned_address(std::as_bytes(std::span(rest))) != nullptr;
    bool is_sound = true;
    for (std::size_t sent = 0, done = 0; is_sound && outline.cursor.at < piece.end(); ++done) {
      for (; sent < done + lanes_.size() && !rest.empty(); ++sent) {
        const std::string_view chunk = next_chunk(rest, chunk_bytes);
        upload(chunk, is_pinned, lanes_[sent % lanes_.size()], sent);
        rest.remove_prefix(chunk.size());
      }
      is_sound = parse(piece, rules, lanes_[done % lanes_.size()], 0, outline, tree, done);
    }
    synchronize(uploads_.get());
    synchronize(downloads_.get());
    return is_sound;
  }

 private:
  struct Lane {
    HostArray<char> staged;
    DeviceArray<char> text;
    std::size_t size = 0;
    Event uploaded{cudaEventDisableTiming};
  };

  void upload(std::string_view chunk, bool is_pinned, Lane& lane, std::size_t index) {
    const char* bytes = chunk.data();
    if (!is_pinned) {
      const Phase phase(phases::stage, index);
      auto* staged = reinterpret_cast<std::byte*>(resize_pinned(lane.staged, chunk.size()));
      const auto* from = reinterpret_cast<const std::byte*>(bytes);
      constexpr std::size_t grain = std::size_t{256} << 10;
      parallel_for(
          chunk.size(), grain,
          [&](std::size_t first, std::size_t count) { stream_copy(staged + first, from + first, count); }, threads_);
      bytes = lane.staged.data();
    }
    lane.size = chunk.size();
    lane.text.reserve(lane.size);
    device_phase(phases::upload, uploads_.get(), index, [&] { lane.text.assign(bytes, lane.size, uploads_.get()); });
    lane.uploaded.record(uploads_.get());
  }

  bool parse(const Piece& piece, Rules rules, const Lane& lane, std::size_t skipped, Outline& outline, Tree& tree,
             std::size_t index) {
    DeviceArrays& arrays = arrays_[index % arrays_.size()];
    lane.uploaded.hold_up(kernels_.get());
    auto next = parser_.parse({lane.text.data() + skipped, lane.size - skipped}, rules, outline, Tree(), arrays,
                              kernels_.get(), index);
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
  int threads_;
  /// The first lane holds the whole piece.
  bool is_sent_ = false;
  Stream uploads_{"upload"};
  Stream kernels_;
  Stream downloads_{"download"};
  std::array<Lane, 3> lanes_;
  std::array<DeviceArrays, 2> arrays_;
  PieceParser parser_;
};

}  // namespace

std::unique_ptr<Scanner> make_cuda_scanner(const Options& options) { return std::make_unique<CudaScanner>(options); }

}  // namespace breakeven::xml
