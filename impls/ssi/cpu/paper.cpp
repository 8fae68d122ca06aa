// The paper's Figure 1 in plain loops. An iteration trains on one triple. It runs on one thread, with each iteration
// shared among threads, or with iterations side by side.
#include <omp.h>

#include "harness/runtime/parallel.hpp"
#include "impls/ssi/core/backends.hpp"
#include "impls/ssi/core/gradient.hpp"
#include "impls/ssi/core/phases.hpp"

namespace breakeven::ssi {
namespace {

constexpr std::size_t line_floats = 16;

/// The query, the relevant document and the other.
using Vectors = std::array<SparseVector, 3>;

/// The rows of U that one thread works on: every `owners`-th, from `own`. The bias is the first thread's.
struct Share {
  std::uint32_t own = 0;
  std::uint32_t owners = 1;

  bool has(std::uint32_t word) const { return owners == 1 || word % owners == own; }
};

class PaperTrainer final : public Trainer {
 public:
  PaperTrainer(const Documents& documents, std::span<const Link> links, const Options& options)
      : Trainer(documents, links, options) {}

 private:
  Vectors vectors_at(const Documents& documents, std::uint64_t position) const {
    const Triple triple = sampler_(position);
    return {vector_of(documents, triple.query), vector_of(documents, triple.relevant),
            vector_of(documents, triple.other)};
  }

  void forward(std::uint64_t batch, const Vectors& vectors, Share share, float* sums) const {
    const Phase phase(phases::forward, batch);
    for (const SparseVector& vector : vectors) {
      std::fill_n(sums, model_.stride(), 0);
      if (share.own == 0) add_scaled(sums, model_.bias(), 1, model_.dimensions());
      for (std::size_t i = 0; i < vector.size; ++i) {
        if (share.has(vector.words[i]))
          add_scaled(sums, model_.row(vector.words[i]), vector.weights[i], model_.dimensions());
      }
      sums += model_.stride();
    }
  }

  void backward(std::uint64_t batch, const Vectors& vectors, Share share, const float* gradient,
                float bias_factor = 1) {
    const Phase phase(phases::backward, batch);
    for (const SparseVector& vector : vectors) {
      if (share.own == 0 && options_.bias) add_scaled(model_.bias(), gradient, bias_factor, model_.dimensions());
      for (std::size_t i = 0; i < vector.size; ++i) {
        if (share.has(vector.words[i]))
          add_scaled(model_.row(vector.words[i]), gradient, vector.weights[i], model_.dimensions());
      }
      gradient += model_.stride();
    }
  }

  void run(const Documents& documents, std::uint64_t first, std::size_t count) override {
    if (options_.relaxation > 1) return run_in_batches(documents, first, count);
    const bool shares_iterations = options_.method == Method::paper && options_.threads > 1;
    progress_.updates += shares_iterations ? run_together(documents, first, count) : run_apart(documents, first, count);
  }

  /// The reference for variants that score several triples against one model. Each row of U takes its steps in the
  /// order of the triples, so the result does not depend on the threads.
  void run_in_batches(const Documents& documents, std::uint64_t first, std::size_t count) {
    const std::size_t size = 3 * model_.stride();
    std::vector<float> sums(options_.relaxation * size);
    std::vector<char> updates(options_.relaxation);
    for (const std::uint64_t end = first + count; first < end; first += options_.relaxation) {
      const std::size_t batch = std::min(options_.relaxation, end - first);
      const std::uint64_t number = first / options_.relaxation;
      const auto score = [&](std::size_t i, std::size_t) {
        forward(number, vectors_at(documents, first + i), {}, &sums[i * size]);
        updates[i] = make_gradients(&sums[i * size], model_.stride(), options_.margin, rate_) ? 1 : 0;
      };
      parallel_for(batch, 1, score, options_.threads);
      const auto update = [&](std::size_t own, std::size_t) {
        const Share share{static_cast<std::uint32_t>(own), static_cast<std::uint32_t>(options_.threads)};
        for (std::size_t i = 0; i < batch; ++i) {
          if (updates[i] != 0)
            backward(number, vectors_at(documents, first + i), share, &sums[i * size], bias_share(batch));
        }
      };
      parallel_for(options_.threads, 1, update, options_.threads);
      progress_.updates += std::count(updates.begin(), updates.begin() + batch, 1);
    }
  }

  /// Gives each thread iterations of its own, and returns the updates. Several threads race on the model, on purpose.
  std::size_t run_apart(const Documents& documents, std::uint64_t first, std::size_t count) {
    std::size_t updates = 0;
#pragma omp parallel num_threads(options_.threads) reduction(+ : updates)
    {
      std::vector<float> sums(3 * model_.stride());
#pragma omp for schedule(dynamic)
      for (std::uint64_t position = first; position < first + count; ++position) {
        const Vectors vectors = vectors_at(documents, position);
        forward(position, vectors, {}, sums.data());
        if (!make_gradients(sums.data(), model_.stride(), options_.margin, rate_)) continue;
        backward(position, vectors, {}, sums.data());
        ++updates;
      }
    }
    return updates;
  }

  /// Shares each iteration among the threads, and returns the updates. A thread reads and writes only its own rows of
  /// U, so only the sums need barriers.
  std::size_t run_together(const Documents& documents, std::uint64_t first, std::size_t count) {
    const std::size_t size = 3 * model_.stride();
    std::vector<float> partial_sums(options_.threads * size);
    std::vector<float> sums(size);
    std::size_t updates = 0;
#pragma omp parallel num_threads(options_.threads)
    {
      const Share share{static_cast<std::uint32_t>(omp_get_thread_num()),
                        static_cast<std::uint32_t>(omp_get_num_threads())};
      std::vector<float> gradients;
      for (std::uint64_t position = first; position < first + count; ++position) {
        const Vectors vectors = vectors_at(documents, position);
        forward(position, vectors, share, &partial_sums[share.own * size]);
#pragma omp barrier
#pragma omp for
        for (std::size_t line = 0; line < size; line += line_floats) {
          std::fill_n(&sums[line], line_floats, 0);
          for (std::size_t thread = 0; thread < share.owners; ++thread)
            add_scaled(&sums[line], &partial_sums[thread * size + line], 1, line_floats);
        }
        gradients = sums;
        if (!make_gradients(gradients.data(), model_.stride(), options_.margin, rate_)) continue;
        backward(position, vectors, share, gradients.data());
        if (share.own == 0) ++updates;
      }
    }
    return updates;
  }
};

}  // namespace

std::unique_ptr<Trainer> make_cpu_paper(const Documents& documents, std::span<const Link> links,
                                        const Options& options) {
  return std::make_unique<PaperTrainer>(documents, links, options);
}

}  // namespace breakeven::ssi
