// Sends a text through the GPU in chunks of a fixed size. The host never looks for a place to cut: the algorithm's
// state passes from chunk to chunk in GPU memory.
#include "harness/runtime/cuda/scopes.hpp"
#include "harness/runtime/parallel.hpp"
#include "harness/runtime/pipeline.hpp"
#include "impls/segment/core/backends.hpp"
#include "impls/segment/core/phases.hpp"
#include "impls/segment/cuda/tuned_cutter.hpp"

namespace breakeven::segment {
namespace {

constexpr std::size_t least_chunk_bytes = std::size_t{4} << 20;
constexpr std::size_t most_chunk_bytes = std::size_t{32} << 20;
/// One chunk is worked on while the next two travel.
constexpr int upload_lanes = 3;

class CudaTuned final : public DeviceEngine {
 public:
  CudaTuned(const Dictionary& dictionary, const Options& options)
      : options_(options),
        tables_(Trie::of(dictionary, options.rules)),
        cutter_(trie_, options.tuned),
        tally_(dictionary) {}

  Boundaries& segment(Texts texts) override {
    const DeviceScope scope(device_);
    fallback_bytes_ = 0;
    boundaries_.bits.resize(divide_up(texts.bytes.size(), 64));
    boundaries_.bits.pin();
    boundaries_.matches.resize(0);
    for_each_chunk(texts.bytes, [&](const Chunk& chunk) {
      append(cutter_.segment(chunk, work_.get()), chunk.origin / 64, work_.get());
    });
    // Memory that is pinned cannot grow cheaply, so that waits until its size is known.
    boundaries_.matches.pin();
    return boundaries_;
  }

  Tally& count(Texts texts) override {
    const DeviceScope scope(device_);
    fallback_bytes_ = 0;
    tally_.others.clear();
    const std::string_view text = texts.bytes;
    for_each_chunk(text, [&](const Chunk& chunk) {
      const DeviceCutter::Strays strays = cutter_.count(chunk, work_.get());
      add_strays(strays.list, strays.status.listed, text, work_.get());
      if (strays.status.open_run == 0) return;
      const std::size_t start = chunk.origin + strays.status.open_run - 1;
      const std::size_t bytes = trie_.view().stray_end({text.data(), text.size(), start}, text.size()) - start;
      tally_.add(text.substr(start, bytes), 1);
      fallback_bytes_ += bytes;
    });
    fetch_counts(cutter_.finish_counts(work_.get()), work_.get());
    return tally_;
  }

  std::uint64_t host_fallback_bytes() const override { return fallback_bytes_; }

  DeviceBoundaries segment_on_device(std::span<const char> text, cudaStream_t stream) override {
    const DeviceScope scope(device_);
    return cutter_.segment({text.data(), text.size(), text.size(), 0}, stream);
  }

  DeviceTally count_on_device(std::span<const char> text, cudaStream_t stream) override {
    const DeviceScope scope(device_);
    const DeviceCutter::Strays strays = cutter_.count({text.data(), text.size(), text.size(), 0}, stream);
    return {cutter_.finish_counts(stream), strays.list, strays.status.listed};
  }

  Boundaries& download(const DeviceBoundaries& boundaries, cudaStream_t stream) override {
    const DeviceScope scope(device_);
    boundaries_.bits.resize(boundaries.bit_words);
    boundaries_.bits.pin();
    boundaries_.matches.resize(0);
    append(boundaries, 0, stream);
    return boundaries_;
  }

  Tally& download(const DeviceTally& tally, std::string_view text, cudaStream_t stream) override {
    const DeviceScope scope(device_);
    tally_.others.clear();
    add_strays(tally.strays, tally.stray_count, text, stream);
    fetch_counts(tally.counts, stream);
    return tally_;
  }

 private:
  /// `work` must have waited for the stream when it returns, so that the chunk's memory is free.
  template <class Work>
  void for_each_chunk(std::string_view text, const Work& work) {
    const std::size_t wanted = options_.tuned.chunk_bytes > 0
                                   ? options_.tuned.chunk_bytes
                                   : std::clamp(text.size() / 8, least_chunk_bytes, most_chunk_bytes);
    const std::size_t step = divide_up(wanted, tile_bytes) * tile_bytes;
    const std::size_t chunks = std::max<std::size_t>(divide_up(text.size(), step), 1);
    const auto next = [&](std::size_t index) -> std::optional<StagedPipeline::Input> {
      if (index == chunks) return std::nullopt;
      const std::string_view readable = text.substr(index * step, step + trie_.view().bytes_ahead());
      return StagedPipeline::Input{std::as_bytes(std::span(readable))};
    };
    const auto process = [&](std::size_t index, const StagedPipeline::Input& on_device) {
      const std::size_t readable = on_device.bytes.size();
      work(Chunk{reinterpret_cast<const char*>(on_device.bytes.data()), std::min(step, readable), readable,
                 index * step});
      return true;
    };
    const bool is_pageable = pinned_address(std::as_bytes(std::span(text))) == nullptr;
    pipeline_.run_in_order({work_.get(), is_pageable, next, process});
  }

  void append(const DeviceBoundaries& part, std::size_t first_word, cudaStream_t stream) {
    const std::size_t before = boundaries_.matches.size();
    boundaries_.matches.resize(before + part.match_count);
    // A copy may not run from pinned pages into others.
    Match* const matches = boundaries_.matches.data() + before;
    if (part.match_count > 0 && pinned_address(std::as_bytes(std::span(matches, part.match_count))) == nullptr)
      boundaries_.matches.unpin();
    device_phase(phases::transfer, stream, cutter_.batch(), [&] {
      copy_async(boundaries_.bits.data() + first_word, part.bits, part.bit_words * sizeof(std::uint64_t), stream);
      copy_async(matches, part.matches, part.match_count * sizeof(Match), stream);
    });
    synchronize(stream);
  }

  template <class T>
  void fetch(HostArray<T>& copy, const T* source, std::size_t count, cudaStream_t stream) {
    if (count > copy.size()) copy.resize(std::max(count, 2 * copy.size()));
    copy.pin();
    device_phase(phases::transfer, stream, cutter_.batch(),
                 [&] { copy_async(copy.data(), source, count * sizeof(T), stream); });
    synchronize(stream);
  }

  void add_strays(const StrayCount* list, std::size_t count, std::string_view text, cudaStream_t stream) {
    fetch(strays_, list, count, stream);
    const Phase phase(phases::collect, cutter_.batch());
    for (const auto& [span, times] : std::span(strays_.data(), count))
      tally_.add(text.substr(span.start, span.bytes), times);
  }

  void fetch_counts(const std::uint64_t* counts, cudaStream_t stream) {
    fetch(counts_, counts, tally_.counts.size(), stream);
    std::copy_n(counts_.data(), tally_.counts.size(), tally_.counts.data());
  }

  int device_ = current_device();
  Options options_;
  std::shared_ptr<const Trie> tables_;
  const Trie& trie_ = *tables_;
  DeviceCutter cutter_;
  StagedPipeline pipeline_{upload_lanes, threads_of(options_), phases::transfer, &phases::stage};
  Stream work_;
  HostArray<StrayCount> strays_;
  HostArray<std::uint64_t> counts_;
  std::uint64_t fallback_bytes_ = 0;
  Boundaries boundaries_;
  Tally tally_;
};

}  // namespace

std::unique_ptr<DeviceEngine> make_device_engine(const Dictionary& dictionary, const Options& options) {
  return std::make_unique<CudaTuned>(dictionary, options);
}

}  // namespace breakeven::segment
