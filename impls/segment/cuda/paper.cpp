// The paper's texts buffer and terms buffer. Uploads, kernels and downloads each have a stream, so two batches overlap,
// but never their kernels.
#include <fmt/format.h>

#include "harness/runtime/cuda/scopes.hpp"
#include "harness/runtime/device_array.hpp"
#include "harness/runtime/error.hpp"
#include "impls/segment/core/phases.hpp"
#include "impls/segment/cuda/paper_kernels.hpp"

namespace breakeven::segment {
namespace {

/// Each block that counts has a table of over a megabyte.
constexpr std::size_t counting_blocks_a_multiprocessor = 2;

class Texture {
 public:
  template <class T>
  Texture(const T* data, std::size_t count) {
    cudaResourceDesc resource{.resType = cudaResourceTypeLinear};
    resource.res.linear = {
        const_cast<T*>(data), {8 * sizeof(T), 0, 0, 0, cudaChannelFormatKindUnsigned}, count * sizeof(T)};
    const cudaTextureDesc description{};
    check_cuda(cudaCreateTextureObject(&object_, &resource, &description, nullptr), "creating a texture");
  }
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture() {
    const DeviceScope scope(device_);
    check_cuda_quietly(cudaDestroyTextureObject(object_), "destroying a texture");
  }

  cudaTextureObject_t get() const { return object_; }

 private:
  int device_ = current_device();
  cudaTextureObject_t object_ = 0;
};

class CudaBatchCutter final : public BatchCutter {
 public:
  // cudaMalloc aligns each array to 256 bytes, as the paper does.
  CudaBatchCutter(const PaperTrie& trie, const Options& options)
      : trie_{put(bases_, trie.bases), put(checks_, trie.checks), put(states_, trie.states),
              trie.view().size,        put(terms_, trie.terms),   trie.view().term_slots},
        textures_{{{trie_.bases, trie_.size}, {trie_.checks, trie_.size}, {trie_.states, trie_.size}}},
        options_(options),
        terms_a_code_(options.rules.match == Algorithm::full ? trie.most_prefixes : 1) {
    synchronize(upload_.get());
    if (options.paper.block_threads < 1 || options.paper.block_threads > 1024)
      throw InputError("a block takes from 1 to 1024 threads");
    const std::size_t room = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - 64;
    if (options.paper.cache == Cache::shared && trie.bytes() > room) {
      throw InputError(fmt::format("the dictionary takes {} bytes, and shared memory has {}", trie.bytes(), room));
    }
    resize_pinned(total_, 1);
  }

  void submit(Batch& batch, Counting counting) override {
    const DeviceScope scope(device_);
    const DrainOnException drain(std::array{upload_.get(), work_.get()});
    Lane& lane = lanes_[latest_ = 1 - latest_];
    lane.batch = &batch;
    lane.number = submitted_++;
    lane.counts_terms = counting != Counting::none;
    const PaperJob job = upload(lane, counting);
    cudaStream_t stream = work_.get();
    lane.uploaded.hold_up(stream);
    lane.started.record(stream);
    if (counting == Counting::separate)
      device_phase(phases::segmentation, stream, lane.number, [&] { cut_texts(job, false, stream); });
    const PhaseLabel& last = counting == Counting::none       ? phases::segmentation
                             : counting == Counting::separate ? phases::statistics
                                                              : phases::combined;
    device_phase(last, stream, lane.number, [&] {
      counting == Counting::separate ? count_terms(job, stream) : cut_texts(job, lane.counts_terms, stream);
      pack_terms(job, lane.counts_terms, stream);
    });
    lane.finished.record(stream);
  }

  double wait(Batch& batch) override {
    const DeviceScope scope(device_);
    Lane& lane = lanes_[lanes_[latest_].batch == &batch ? latest_ : 1 - latest_];
    cudaStream_t stream = download_.get();
    lane.finished.hold_up(stream);
    device_phase(phases::transfer, stream, lane.number,
                 [&] { copy_async(total_.data(), lane.total.data(), sizeof(std::uint32_t), stream); });
    synchronize(stream);
    const auto get = [&]<class T>(HostArray<T>& copy, const DeviceArray<T>& source) {
      copy_async(copy.data(), source.data(), copy.bytes(), stream);
    };
    resize_pinned(batch.ranges, batch.texts());
    resize_pinned(batch.terms, total_[0]);
    resize_pinned(batch.counts, lane.counts_terms ? total_[0] : 0);
    device_phase(phases::transfer, stream, lane.number, [&] {
      get(batch.ranges, lane.ranges);
      get(batch.terms, lane.terms);
      get(batch.counts, lane.counts);
    });
    synchronize(stream);
    return lane.finished.seconds_since(lane.started);
  }

 private:
  struct Lane {
    Batch* batch = nullptr;
    std::uint64_t number = 0;
    bool counts_terms = false;
    DeviceArray<std::uint16_t> codes;
    DeviceArray<std::uint32_t> fragments;
    DeviceArray<std::uint32_t> text_fragments;
    DeviceArray<TermRange> ranges;
    DeviceArray<Term> terms;
    DeviceArray<std::uint32_t> counts;
    DeviceArray<std::uint32_t> total;
    Event uploaded{cudaEventDisableTiming};
    Event started;
    Event finished;
  };

  template <class T, class Source>
  T* put(DeviceArray<T>& copy, const Source& source) {
    return copy.assign(source.data(), source.size(), upload_.get());
  }

  template <class T>
  static void resize_pinned(HostArray<T>& array, std::size_t size) {
    array.resize(size);
    array.pin();
  }

  PaperJob upload(Lane& lane, Counting counting) {
    Batch& batch = *lane.batch;
    const std::size_t room = batch.codes.size() * terms_a_code_;
    if (room > UINT32_MAX) throw InputError("a batch has too many words for the paper's terms buffer");
    PaperJob job{.trie = trie_,
                 .textures = {textures_[0].get(), textures_[1].get(), textures_[2].get()},
                 .cache = options_.paper.cache,
                 .rules = options_.rules,
                 .blocks = static_cast<unsigned>(batch.texts()),
                 .threads = static_cast<unsigned>(options_.paper.block_threads),
                 .texts = static_cast<std::uint32_t>(batch.texts()),
                 .terms_a_code = terms_a_code_,
                 .buffers = buffers_.reserve(room),
                 .buffer_counts = buffer_counts_.reserve(lane.counts_terms ? room : 0),
                 .buffer_sizes = buffer_sizes_.reserve(batch.texts()),
                 .ranges = lane.ranges.reserve(batch.texts()),
                 .terms = lane.terms.reserve(room),
                 .counts = lane.counts.reserve(lane.counts_terms ? room : 0),
                 .total = lane.total.fill(1, 0, upload_.get())};
    if (counting == Counting::fused) {
      job.blocks = std::min<std::size_t>(
          job.blocks, counting_blocks_a_multiprocessor * device_attribute(cudaDevAttrMultiProcessorCount));
      const std::size_t places = std::size_t{job.blocks} * trie_.table_size();
      if (places > zeroed_places_) tables_.fill(zeroed_places_ = places, 0, work_.get());
      job.tables = tables_.data();
    }
    batch.codes.pin();
    batch.fragments.pin();
    batch.text_fragments.pin();
    device_phase(phases::transfer, upload_.get(), lane.number, [&] {
      job.codes = put(lane.codes, batch.codes);
      job.fragments = put(lane.fragments, batch.fragments);
      job.text_fragments = put(lane.text_fragments, batch.text_fragments);
    });
    lane.uploaded.record(upload_.get());
    return job;
  }

  int device_ = current_device();
  std::uint64_t submitted_ = 0;
  Stream upload_{"upload"};
  Stream work_;
  Stream download_{"download"};
  DeviceArray<std::uint32_t> bases_;
  DeviceArray<std::uint32_t> checks_;
  DeviceArray<std::uint8_t> states_;
  DeviceArray<TermSlot> terms_;
  PaperTrieView trie_;
  std::array<Texture, 3> textures_;
  Options options_;
  std::uint32_t terms_a_code_;

  DeviceArray<Term> buffers_;
  DeviceArray<std::uint32_t> buffer_counts_;
  DeviceArray<std::uint32_t> buffer_sizes_;
  DeviceArray<std::uint32_t> tables_;
  std::size_t zeroed_places_ = 0;
  std::array<Lane, 2> lanes_;
  HostArray<std::uint32_t> total_;
  std::size_t latest_ = 0;
};

}  // namespace

std::unique_ptr<BatchCutter> make_cuda_batch_cutter(const PaperTrie& trie, const Options& options) {
  return std::make_unique<CudaBatchCutter>(trie, options);
}

}  // namespace breakeven::segment
