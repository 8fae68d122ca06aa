#include "impls/tfidf/cuda/tuned_chunks.hpp"

#include <cstring>
#include <optional>
#include <queue>
#include <utility>

#include "impls/tfidf/core/backends.hpp"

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

  /// `begin` and `end` are the corpus's first offset and its last.
  Cutter(Corpus corpus, std::uint64_t begin, std::uint64_t end, const Cutting& cutting, Fetch fetch)
      : corpus_(corpus),
        alphabet_(cutting.alphabet),
        bytes_(cutting.bytes),
        splits_documents_(cutting.splits_documents),
        fetch_(std::move(fetch)),
        at_(begin),
        end_(end) {}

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
    if (!splits_documents_ && fitting == 0 && end - at_ > longest_with_ngrams)
      throw DocumentError(document_, too_long_for_ngrams);
    const std::uint64_t stop = fitting > 0 || !splits_documents_ ? end : gap_from(at_ + bytes_, end);
    inside_ = stop < end;
    const Cut cut{document_, std::max<std::size_t>(fitting, 1), std::exchange(at_, stop), stop, inside_};
    if (cut.end - cut.begin > largest_chunk) throw DocumentError(document_, "it holds a token of more than 512 MiB");
    if (!inside_) document_ += cut.documents;
    return cut;
  }

 private:
  std::uint64_t offset(std::size_t document) const {
    if (document == corpus_.documents) return end_;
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
  AlphabetView alphabet_;
  std::size_t bytes_;
  bool splits_documents_;
  Fetch fetch_;
  std::size_t document_ = 0;
  std::uint64_t at_;
  std::uint64_t end_;
  bool inside_ = false;
};

}  // namespace

void visit_in_place(Corpus corpus, const Cutting& cutting, EngineState& state, const ChunkVisitor& visit) {
  if (corpus.documents == 0) return;
  // Most corpora are one chunk, and need only this one wait.
  const auto [begin, end] = state.fetch(corpus.offsets, corpus.offsets + corpus.documents);
  Cutter cutter(corpus, begin, end, cutting, [stream = state.stream](void* to, const void* from, std::size_t size) {
    copy_async(to, from, size, stream);
    synchronize(stream);
  });
  while (const std::optional<Cut> cut = cutter.next()) {
    visit(cut->at(corpus.text + cut->begin, corpus.offsets + cut->first_document), cut->first_document);
  }
}

void visit_uploaded(Corpus corpus, const Cutting& cutting, StagedPipeline& pipeline, std::size_t first_batch,
                    cudaStream_t stream, const ChunkVisitor& visit) {
  Cutter cutter(corpus, corpus.offsets[0], corpus.offsets[corpus.documents], cutting,
                [](void* to, const void* from, std::size_t size) { std::memcpy(to, from, size); });
  std::queue<Cut> under_way;
  const auto next = [&](std::size_t) -> std::optional<StagedPipeline::Input> {
    const std::optional<Cut> cut = cutter.next();
    if (!cut) return std::nullopt;
    under_way.push(*cut);
    const std::span text(corpus.text + cut->begin, corpus.text + cut->end);
    const std::span offsets(corpus.offsets + cut->first_document, cut->documents + 1);
    return StagedPipeline::Input{std::as_bytes(text), std::as_bytes(offsets)};
  };
  const auto process = [&](std::size_t, const StagedPipeline::Input& on_device) {
    const auto* text = reinterpret_cast<const char*>(on_device.bytes.data());
    const auto* offsets = reinterpret_cast<const std::uint64_t*>(on_device.table.data());
    visit(under_way.front().at(text, offsets), under_way.front().first_document);
    under_way.pop();
    return true;
  };
  const std::span all_text(corpus.text + corpus.offsets[0], corpus.bytes());
  const bool is_pageable = pinned_address(std::as_bytes(all_text)) == nullptr;
  pipeline.run_in_order({stream, is_pageable, next, process, first_batch});
}

}  // namespace breakeven::tfidf
