// A thread scores several triples at once, a band of U at a time, so that a row comes from afar once and then from L2.
// Threads race on the model on purpose.
#include <atomic>

#include "harness/runtime/parallel.hpp"
#include "impls/ssi/backends.hpp"
#include "impls/ssi/gradient.hpp"
#include "impls/ssi/phases.hpp"
#include "impls/ssi/simd.hpp"

namespace breakeven::ssi {
namespace {

constexpr std::size_t band_bytes = std::size_t{512} << 10;
constexpr std::size_t usual_relaxation = 32;
// Training has been seen to cope with this many stale triples.
constexpr std::size_t most_in_flight = 512;

/// What is left of a document, and its semantic vector or gradient.
struct Product {
  SparseVector rest;
  float* dense;
};

class TunedTrainer final : public Trainer {
 public:
  TunedTrainer(const Documents& documents, std::span<const Link> links, const Options& options)
      : Trainer(documents, links, options) {}

 private:
  template <class Multiply>
  void band_by_band(std::vector<Product>& products, const Multiply& multiply) const {
    const std::size_t band = std::max<std::size_t>(1, band_bytes / sizeof(float) / model_.stride());
    for (std::size_t end = band; end - band < model_.words(); end += band) {
      for (auto& [rest, dense] : products) {
        std::size_t size = 0;
        while (size < rest.size && rest.words[size] < end) ++size;
        if (size > 0) multiply({rest.words, rest.weights, size}, dense);
        rest = {rest.words + size, rest.weights + size, rest.size - size};
      }
    }
  }

  /// Returns how many of the triples changed the model.
  std::size_t train_batch(const Documents& documents, std::uint64_t first, std::size_t count,
                          std::vector<float>& sums) {
    const std::size_t stride = model_.stride();
    sums.resize(3 * count * stride);
    std::vector<Product> all;
    for (std::uint64_t position = first; position < first + count; ++position) {
      const Triple triple = sampler_(position);
      for (const std::uint32_t document : {triple.query, triple.relevant, triple.other}) {
        all.push_back({vector_of(documents, document), &sums[all.size() * stride]});
        std::copy_n(model_.bias(), stride, all.back().dense);
      }
    }
    std::vector<Product> open = all;
    {
      const Phase phase(phases::forward);
      band_by_band(open, [this](SparseVector part, float* dense) { add_rows(model_, part, dense); });
    }

    const Phase phase(phases::backward);
    open.clear();
    for (auto triple = all.begin(); triple != all.end(); triple += 3) {
      if (!make_gradients(triple->dense, stride, options_.margin, rate_)) continue;
      open.insert(open.end(), triple, triple + 3);
      // The other two gradients cancel.
      for (std::size_t i = 0; options_.bias && i < stride; ++i) model_.bias()[i] += triple->dense[i];
    }
    band_by_band(open, [this](SparseVector part, const float* dense) { add_to_rows(model_, part, dense); });
    return open.size() / 3;
  }

  std::size_t run(const Documents& documents, std::uint64_t first, std::size_t count) override {
    const std::size_t usual = std::clamp<std::size_t>(most_in_flight / options_.threads, 1, usual_relaxation);
    const std::size_t batch = options_.relaxation > 0 ? options_.relaxation : usual;
    std::atomic<std::size_t> next{0};
    std::atomic<std::size_t> updates{0};
    const auto work = [&](std::size_t, std::size_t) {
      std::vector<float> sums;
      for (std::size_t at = next.fetch_add(batch); at < count; at = next.fetch_add(batch)) {
        updates += train_batch(documents, first + at, std::min(batch, count - at), sums);
      }
    };
    parallel_for(options_.threads, 1, work, options_.threads);
    return updates;
  }
};

}  // namespace

std::unique_ptr<Trainer> make_cpu_tuned(const Documents& documents, std::span<const Link> links,
                                        const Options& options) {
  return std::make_unique<TunedTrainer>(documents, links, options);
}

}  // namespace breakeven::ssi
