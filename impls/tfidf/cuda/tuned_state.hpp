#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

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

/// A second stream, for work that may run beside that of the main one.
class SideStream {
 public:
  explicit SideStream(const std::string& name) : stream_(name, Stream::Priority::high) {}

  cudaStream_t get() const { return stream_.get(); }

  /// Makes this stream wait for what `main` has been given so far.
  void fork(cudaStream_t main) {
    forked_.record(main);
    forked_.hold_up(get());
  }

  /// Makes `main` wait for what this stream has been given so far.
  void join(cudaStream_t main) {
    joined_.record(get());
    joined_.hold_up(main);
  }

 private:
  Stream stream_;
  Event forked_{cudaEventDisableTiming};
  Event joined_{cudaEventDisableTiming};
};

/// Owns the counters on the GPU and the host's last copy of them, and names the stream that all stages work on.
class EngineState {
 public:
  EngineState() : device_(sizeof(Counters)), arriving_(pinned_buffer(sizeof(Counters), 1)) {}

  Counters* device() const { return device_.data<Counters>(); }
  const Counters* operator->() const { return &known_; }

  /// Enqueues a copy of the counters. What is enqueued next keeps the GPU busy while the host receives them.
  void request();

  /// Waits for the copy that request() asked for, and takes it as the host's.
  void receive() {
    arrived_.wait();
    known_ = arriving_.as<Counters>().front();
  }

  /// Copies the counters to the host, and waits for the stream.
  void read() {
    request();
    receive();
  }

  /// Returns two words of GPU memory, after one wait for the stream.
  std::pair<std::uint64_t, std::uint64_t> fetch(const std::uint64_t* first, const std::uint64_t* second);

  /// Zeroes part of the counters, both on the GPU and in the host's copy. `part` is its address on the GPU.
  template <class Part>
  void zero(Part* part) {
    check_cuda(cudaMemsetAsync(part, 0, sizeof(Part), stream), "clearing counters");
    const std::ptrdiff_t offset = reinterpret_cast<std::byte*>(part) - device_.data();
    std::fill_n(reinterpret_cast<std::byte*>(&known_) + offset, sizeof(Part), std::byte{0});
  }

  /// Calls `enqueue(size, stream)` for each class that has members, from the largest size down. All but the first get
  /// a side stream, so that no class waits for the last blocks of the one before.
  template <class Enqueue>
  void side_by_side(std::span<const std::uint32_t> members, const Enqueue& enqueue) {
    const bool forks = std::ranges::count_if(members, [](std::uint32_t count) { return count > 0; }) > 1;
    if (forks) beside_.fork(stream);
    cudaStream_t next = stream;
    for (std::size_t size = members.size(); size-- > 0;) {
      if (members[size] > 0) enqueue(size, std::exchange(next, beside_.get()));
    }
    if (forks) beside_.join(stream);
  }

  cudaStream_t stream = nullptr;

 private:
  DeviceBuffer device_;
  HostBuffer arriving_;
  std::uint64_t* arriving_on_gpu_ = reinterpret_cast<std::uint64_t*>(pinned_address(arriving_.bytes()));
  Event arrived_{cudaEventDisableTiming};
  Counters known_{};
  SideStream beside_{"other sizes"};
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
