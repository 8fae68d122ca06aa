#include "impls/tfidf/cuda/tuned_chunks.hpp"

#include <cstring>
#include <optional>
#include <utility>

#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/core/backends.hpp"
#include "impls/tfidf/core/phases.hpp"

namespace breakeven::tfidf {
namespace {

// Positions in a chunk, and half as many again, must fit 32 bits.
constexpr std::size_t largest_chunk = std::size_t{5} << 29;
constexpr std::size_t least_bytes_a_document = 32;

/// A chunk's place in the corpus.
struct Cut {
  std::size_t first_document;
  std::size_t documents;
  std::uint64_t begin;
  std::uint64_t end;
  bool goes_on;

  Chunk at(const char* text, const std::uint64_t* offsets) const {
    const auto skew = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(text) % 16);
    return {text - skew, skew,  static_cast<std::uint32_t>(skew + end - begin),
            offsets,     begin, static_cast<std::uint32_t>(documents),
            goes_on};
  }
};

/// Cuts between documents, and between tokens in a document that is longer than a chunk.
class Cutter {
 public:
  /// Copies from the corpus, wherever that lies.
  using Fetch = std::function<void(void* to, const void* from, std::size_t bytes)>;

  Cutter(Corpus corpus, const Alphabet& alphabet, std::size_t bytes, Fetch fetch)
      : corpus_(corpus), alphabet_(alphabet), bytes_(bytes), fetch_(std::move(fetch)) {
    if (corpus.documents > 0) at_ = offset(0);
  }

  std::optional<Cut> next() {
    if (document_ == corpus_.documents) return std::nullopt;
    const std::size_t most = inside_ ? 1 : std::min(corpus_.documents - document_, bytes_ / least_bytes_a_document + 1);
    std::size_t fitting = most;
    std::uint64_t end = offset(document_ + most);
    if (end > at_ + bytes_) {
      fitting = 0;
      for (std::size_t too_many = most; fitting + 1 < too_many;) {
        const std::size_t middle = (fitting + too_many) / 2;
        (offset(document_ + middle) > at_ + bytes_ ? too_many : fitting) = middle;
      }
      end = offset(document_ + std::max<std::size_t>(fitting, 1));
    }
    if (end < at_) throw DocumentError(document_, bad_bounds);
    const std::uint64_t stop = fitting > 0 ? end : gap_from(at_ + bytes_, end);
    inside_ = stop < end;
    const Cut cut{document_, std::max<std::size_t>(fitting, 1), std::exchange(at_, stop), stop, inside_};
    if (cut.end - cut.begin > largest_chunk) throw DocumentError(document_, "it holds a token of more than 512 MiB");
    if (!inside_) document_ += cut.documents;
    return cut;
  }

 private:
  std::uint64_t offset(std::size_t document) const {
    std::uint64_t value = 0;
    fetch_(&value, corpus_.offsets + document, sizeof(value));
    return value;
  }

  /// The first place from `from` on at which a separator starts.
  std::uint64_t gap_from(std::uint64_t from, std::uint64_t end) const {
    constexpr std::size_t longest_character = 4;
    for (std::size_t size = 256;; size *= 8) {
      std::string text(std::min<std::uint64_t>(size, end - from), '\0');
      fetch_(text.data(), corpus_.text + from, text.size());
      const char* limit = text.data() + text.size();
      const char* at = text.data();
      while (at < limit && at < text.data() + longest_character - 1 && is_continuation(*at)) ++at;
      const std::size_t found = alphabet_.token_end(at, limit) - text.data();
      if (found + longest_character <= text.size() || from + text.size() == end) return from + found;
    }
  }

  Corpus corpus_;
  Alphabet alphabet_;
  std::size_t bytes_;
  Fetch fetch_;
  std::size_t document_ = 0;
  std::uint64_t at_ = 0;
  bool inside_ = false;
};

const void* stage(HostBuffer& buffer, const void* source, std::size_t bytes, int threads) {
  if (bytes > buffer.size()) buffer = pinned_buffer(bytes + bytes / 8, threads);
  const auto copy = [&](std::size_t first, std::size_t count) {
    std::memcpy(buffer.data() + first, static_cast<const std::byte*>(source) + first, count);
  };
  parallel_for(bytes, 256 << 10, copy, threads);
  return buffer.data();
}

}  // namespace

void visit_in_place(Corpus corpus, const Alphabet& alphabet, std::size_t bytes, cudaStream_t stream,
                    const ChunkVisitor& visit) {
  Cutter cutter(corpus, alphabet, bytes, [stream](void* to, const void* from, std::size_t size) {
    copy_async(to, from, size, stream);
    synchronize(stream);
  });
  while (const std::optional<Cut> cut = cutter.next()) {
    visit(cut->at(corpus.text + cut->begin, corpus.offsets + cut->first_document), cut->first_document);
  }
}

void Uploader::visit(Corpus corpus, const Alphabet& alphabet, std::size_t bytes, int threads, cudaStream_t stream,
                     const ChunkVisitor& visit) {
  Cutter cutter(corpus, alphabet, bytes,
                [](void* to, const void* from, std::size_t size) { std::memcpy(to, from, size); });
  const bool pinned =
      pinned_address(std::as_bytes(std::span(corpus.text + corpus.offsets[0], corpus.bytes()))) != nullptr;
  const auto send_next = [&](Lane& lane) {
    const std::optional<Cut> cut = cutter.next();
    if (!cut) return cut;
    const std::size_t size = cut->end - cut->begin;
    const std::size_t offset_bytes = (cut->documents + 1) * sizeof(std::uint64_t);
    const void* text = corpus.text + cut->begin;
    if (!pinned) text = stage(lane.staged_text, text, size, threads);
    const void* offsets = stage(lane.staged_offsets, corpus.offsets + cut->first_document, offset_bytes, threads);
    device_phase(phases::dma, stream_.get(), sent_++, [&] {
      copy_async(lane.offsets.reserve(cut->documents + 1), offsets, offset_bytes, stream_.get());
      copy_async(lane.text.reserve(size), text, size, stream_.get());
    });
    lane.arrived.record(stream_.get());
    return cut;
  };

  // The caller's text must not be read after an exception either.
  const std::unique_ptr<CUstream_st, void (*)(cudaStream_t)> drain(
      stream_.get(), [](cudaStream_t copies) { check_cuda_quietly(cudaStreamSynchronize(copies), "an upload"); });
  std::optional<Cut> cut = send_next(lanes_[0]);
  for (std::size_t index = 0; cut; ++index) {
    const std::optional<Cut> next = send_next(lanes_.at((index + 1) % 2));
    const Lane& lane = lanes_.at(index % 2);
    lane.arrived.hold_up(stream);
    visit(cut->at(lane.text.data(), lane.offsets.data()), cut->first_document);
    cut = next;
  }
}

}  // namespace breakeven::tfidf
