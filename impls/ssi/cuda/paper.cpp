// The paper's GPU code: the host sends each batch's documents, fetches their semantic vectors, compares them and sends
// the gradients.
#include <cstring>
#include <mutex>

#include "harness/runtime/parallel.hpp"
#include "impls/ssi/core/backends.hpp"
#include "impls/ssi/core/gradient.hpp"
#include "impls/ssi/cuda/paper_kernels.hpp"
#include "impls/ssi/cuda/trainer.hpp"

namespace breakeven::ssi {
namespace {

/// Each document starts on 64 bytes, as the paper's GPU needed.
constexpr std::size_t padded(std::size_t entries) { return divide_up(entries, 8) * 8; }

/// All trainers of a process share the one constant memory.
std::mutex constant_memory_lock;

class PaperTrainer final : public CudaTrainer {
 public:
  PaperTrainer(const Documents& documents, std::span<const Link> links, const Options& options)
      : CudaTrainer(documents, links, options),
        iteration_floats_(3 * model_.stride()),
        staged_((3 * options.relaxation + 1) * padded(longest_row(documents) + 3 * options.relaxation) * sizeof(Entry)),
        vectors_(options.relaxation * iteration_floats_ * sizeof(float)),
        device_documents_(staged_.size()),
        device_vectors_(vectors_.size()),
        partial_(paper::parts_a_document * vectors_.size()) {
    if (!options.cuda.pinned) return;
    staged_.pin();
    vectors_.pin();
  }

 private:
  void run(const Documents& documents, std::uint64_t first, std::size_t count) override {
    const DeviceScope scope(device_);
    const std::lock_guard lock(constant_memory_lock);
    for (std::size_t done = 0; done < count; done += options_.relaxation) {
      ++batch_;
      package_.iterations = static_cast<unsigned>(std::min(options_.relaxation, count - done));
      step(phases::to_device, [&] { send_documents(documents, first + done); });
      step(phases::forward, [this] {
        paper::forward(package_, device_model(), partial_.data<float>(), device_vectors_.data<float>(), stream_);
      });
      step(phases::to_host, [this] { fetch_semantic_vectors(); });
      paper::Gradients gradients{};
      step(phases::compare, [&] { gradients.iterations = compare(); });
      if (gradients.iterations == 0) continue;
      step(phases::to_device, [&] { send_gradients(gradients); });
      step(phases::backward, [&] {
        paper::backward(package_, gradients, device_model(), options_.bias, options_.cuda.atomics, stream_);
      });
    }
    synchronize(stream_);
  }

  /// The cost of these steps lies in the calls, which events would miss. So a recorded step waits, on the host's clock.
  template <class Enqueue>
  void step(const PhaseLabel& label, const Enqueue& enqueue) {
    const Phase phase(label, batch_);
    enqueue();
    if (PhaseRecorder::active() != nullptr) synchronize(stream_);
  }

  /// Lays the batch out in staged_: the header, then each document.
  void stage(const Documents& documents, std::uint64_t first) {
    Entry* entries = staged_.as<Entry>().data();
    paper::Extent* extent = package_.extents;
    std::size_t end = options_.cuda.pack ? padded(3UL * package_.iterations) : 0;
    for (std::uint64_t position = first; position < first + package_.iterations; ++position) {
      const Triple triple = sampler_(position);
      for (const std::uint32_t document : {triple.query, triple.relevant, triple.other}) {
        const SparseVector vector = vector_of(documents, document);
        for (std::size_t i = 0; i < vector.size; ++i) entries[end + i] = {vector.words[i], vector.weights[i]};
        *extent++ = {static_cast<std::uint32_t>(end), static_cast<std::uint32_t>(vector.size)};
        end += padded(vector.size);
      }
    }
    package_bytes_ = end * sizeof(Entry);
    package_.has_header = options_.cuda.pack;
    if (package_.has_header) std::memcpy(entries, package_.extents, 3 * sizeof(paper::Extent) * package_.iterations);
  }

  void send_documents(const Documents& documents, std::uint64_t first) {
    stage(documents, first);
    const bool fits = package_bytes_ <= paper::constant_bytes;
    package_.global = fits ? nullptr : device_documents_.data<Entry>();
    if (fits) progress_.in_constant_memory += package_.iterations;
    const auto send = [&](std::size_t offset, std::size_t bytes) {
      if (!fits) return copy_async(device_documents_.data() + offset, staged_.data() + offset, bytes, stream_);
      if (bytes > 0) paper::copy_to_constant(offset, staged_.data() + offset, bytes, stream_);
    };
    if (options_.cuda.pack) return send(0, package_bytes_);
    for (const paper::Extent extent : std::span(package_.extents, 3UL * package_.iterations))
      send(extent.first * sizeof(Entry), extent.size * sizeof(Entry));
  }

  /// Calls `copy(offset, bytes)` once for the vectors of so many iterations, or without packing once for each.
  template <class Copy>
  void transfer_vectors(std::size_t iterations, const Copy& copy) const {
    const std::size_t all = iterations * iteration_floats_ * sizeof(float);
    const std::size_t each = options_.cuda.pack ? all : all / iterations;
    for (std::size_t offset = 0; offset < all; offset += each) copy(offset, each);
  }

  void fetch_semantic_vectors() {
    transfer_vectors(package_.iterations, [this](std::size_t offset, std::size_t bytes) {
      copy_async(vectors_.data() + offset, device_vectors_.data() + offset, bytes, stream_);
    });
    synchronize(stream_);
  }

  /// Moves the gradients to the front of vectors_, and returns a bit for each iteration that has some.
  std::uint32_t compare() {
    std::uint32_t iterations = 0;
    float* vectors = vectors_.as<float>().data();
    float* end = vectors;
    for (unsigned i = 0; i < package_.iterations; ++i, vectors += iteration_floats_) {
      if (!make_gradients(vectors, model_.stride(), options_.margin, rate_)) continue;
      if (end != vectors) std::copy_n(vectors, iteration_floats_, end);
      end += iteration_floats_;
      iterations |= 1U << i;
      ++progress_.updates;
    }
    return iterations;
  }

  void send_gradients(paper::Gradients& gradients) {
    const std::size_t count = std::popcount(gradients.iterations);
    gradients.offset = static_cast<std::uint32_t>(package_.global == nullptr ? package_bytes_ : 0);
    const bool fits = gradients.offset + count * iteration_floats_ * sizeof(float) <= paper::constant_bytes;
    gradients.global = fits ? nullptr : device_vectors_.data<float>();
    transfer_vectors(count, [&](std::size_t offset, std::size_t bytes) {
      if (!fits) return copy_async(device_vectors_.data() + offset, vectors_.data() + offset, bytes, stream_);
      paper::copy_to_constant(gradients.offset + offset, vectors_.data() + offset, bytes, stream_);
    });
  }

  std::size_t iteration_floats_;
  HostBuffer staged_;
  HostBuffer vectors_;  ///< semantic vectors, and then gradients
  DeviceBuffer device_documents_;
  DeviceBuffer device_vectors_;
  DeviceBuffer partial_;
  paper::Package package_{};
  std::size_t package_bytes_ = 0;
  std::uint64_t batch_ = 0;
};

}  // namespace

std::unique_ptr<Trainer> make_cuda_paper(const Documents& documents, std::span<const Link> links,
                                         const Options& options) {
  return std::make_unique<PaperTrainer>(documents, links, options);
}

}  // namespace breakeven::ssi
