#pragma once

#include <array>
#include <cstdint>

#include "harness/runtime/device_array.hpp"
#include "harness/runtime/host_buffer.hpp"

/// What the stages of the tuned CUDA engine hand to each other. Each chunk of text goes through four stages: tokens,
/// their terms, each document's counts, and the document frequencies. A fifth makes the matrix of the whole corpus.
namespace breakeven::tfidf {

/// Stands for the term of a stop word, which has none, and for any other number that is missing.
inline constexpr std::uint32_t absent = UINT32_MAX;

/// Text in GPU memory: whole documents, or part of one.
struct Chunk {
  const char* text;  ///< aligned to 16 bytes; only the bytes from `begin` to `end` may be read
  std::uint32_t begin;
  std::uint32_t end;
  const std::uint64_t* offsets;  ///< where its documents start in the corpus, and where the last ends
  std::uint64_t origin;          ///< the offset of text[begin] in the corpus
  std::uint32_t documents;
  bool goes_on;  ///< its one document has more text in the next chunk
};

/// Documents, and later their rows, are sorted by length into this many classes, each with its own shape of block.
inline constexpr int document_classes = 4;
inline constexpr int row_classes = 6;

/// The largest block that CUDA launches.
inline constexpr unsigned most_block_threads = 1024;

/// What kernels count, and the host reads to size the next step.
struct Counters {
  struct OfChunk {
    std::uint64_t long_tokens;  ///< their number in the high half, and the bytes for their terms in the low
    std::uint64_t spare_bytes;  ///< the bytes needed by terms that outgrow their usual room
    std::uint32_t term_too_long;
    std::uint32_t tokens;
    std::uint32_t new_spellings;
    std::uint32_t spellings_full;         ///< 1 if the table of spellings is too small
    std::uint32_t bad_document_from_end;  ///< the first bad one, counted back from the end; 0 if there is none
    std::uint32_t pieces[document_classes];
    std::uint32_t long_document_tokens;
    std::uint32_t spilled;
    std::uint32_t merge_slots;
    std::uint32_t count_too_large;
  } chunk;
  struct OfMatrix {
    std::uint64_t long_row_entries;
    std::uint32_t rows[row_classes];
  } matrix;
  std::uint64_t entries;
  std::uint64_t term_bytes;
  std::uint32_t terms;
  std::uint32_t zero_terms;  ///< the terms that are in every document, and so have no weight
};

/// Owns the counters on the GPU and the host's last copy of them, and names the stream that all stages work on.
class EngineState {
 public:
  EngineState() : device_(sizeof(Counters)), host_(pinned_buffer(sizeof(Counters), 1)) {}

  Counters* device() const { return device_.data<Counters>(); }
  const Counters* operator->() const { return host_.as<Counters>().data(); }

  /// Copies the counters to the host, and waits for the stream.
  void read() {
    copy_async(host_.data(), device(), sizeof(Counters), stream);
    synchronize(stream);
  }

  /// Zeroes part of the counters, both on the GPU and in the host's copy. `part` is its address on the GPU.
  template <class Part>
  void zero(Part* part) {
    check_cuda(cudaMemsetAsync(part, 0, sizeof(Part), stream), "clearing counters");
    std::fill_n(host_.data() + (reinterpret_cast<std::byte*>(part) - device_.data()), sizeof(Part), std::byte{0});
  }

  cudaStream_t stream = nullptr;

 private:
  DeviceBuffer device_;
  HostBuffer host_;
};

/// A view of the rows that a RowStore has on the GPU. A row lists a document's terms with their counts, in no order.
struct RowStoreView {
  std::uint32_t* terms;
  std::uint32_t* counts;
  std::uint64_t* starts;
  std::uint32_t* lengths;

#ifdef __CUDACC__
  __device__ void store(std::uint64_t place, std::uint32_t term, std::uint32_t count) const {
    __stcs(terms + place, term);
    __stcs(counts + place, count);
  }
#endif
};

}  // namespace breakeven::tfidf
