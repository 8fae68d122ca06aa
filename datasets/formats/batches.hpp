#pragma once

#include <array>
#include <string_view>

#include "harness/runtime/host/background.hpp"
#include "harness/runtime/host_array.hpp"

namespace breakeven::datasets {

/// Documents that lie end to end. Document d is the bytes from offsets[d] to offsets[d + 1], and ends with a line feed.
/// A batch of running text has only one, which ends with a line feed unless its line is longer than the batch.
struct Batch {
  HostArray<char> text;
  HostArray<std::uint64_t> offsets;

  std::size_t documents() const { return offsets.size() - 1; }
  std::string_view view() const { return {text.data(), text.size()}; }
};

/// Batches start small, so that the work starts at once, and double up to their full size.
struct BatchSizes {
  std::size_t first = std::size_t{64} << 10;
  std::size_t most = std::size_t{16} << 20;
};

/// An engine on the CPU waits for its slowest thread once a batch, so each thread needs several milliseconds of work.
constexpr BatchSizes cpu_batches(int threads) { return {.most = std::min<std::size_t>(threads, 32) << 22}; }

/// The first two are read while the GPU's context is created. An engine cuts each into chunks that overlap.
inline constexpr BatchSizes gpu_batches{std::size_t{128} << 20, std::size_t{128} << 20};

/// Two batches that take turns: a reader fills one while a worker takes the other.
class Batches {
 public:
  using Take = std::function<void(Batch&)>;

  /// `take` runs on `worker`, after any job that was started there before.
  Batches(Background& worker, BatchSizes sizes, Take take);
  Batches(const Batches&) = delete;
  Batches& operator=(const Batches&) = delete;
  ~Batches() { worker_.settle(); }

  /// The one to fill. Its text may go on beyond its last offset, with the start of a document.
  Batch& open() { return batches_.at(turn_); }
  /// The text at which that one is full.
  std::size_t size() const { return sizes_.first; }

  /// For bytes that have no documents: a batch may end anywhere in them. It hands the open one over once that is full.
  void append_bytes(std::string_view bytes);

  /// Gives the open batch's whole documents to the worker, if there are any, and moves the rest to the other batch.
  /// Throws what the worker threw for the one before, and then hands over no more.
  void hand_over();

  /// Hands over, and waits for the worker.
  void drain();

  /// For `take`, if it sends the text to the GPU: pins a large batch's memory, once for all its turns. The reader then
  /// reads straight into pinned memory. Call release() at the end.
  void pin(Batch& batch) const;
  /// Unpins the batches on the worker's thread, which has the GPU selected.
  void release();

 private:
  void restart(Batch& batch) const;

  Background& worker_;
  BatchSizes sizes_;
  Take take_;
  std::array<Batch, 2> batches_;
  std::size_t turn_ = 0;
  bool has_failed_ = false;
};

}  // namespace breakeven::datasets
