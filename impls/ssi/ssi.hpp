#pragma once

#include <memory>

#include "impls/ssi/model.hpp"

/// Supervised semantic indexing: learns to score a linked document above a random one. docs/ssi.md has the model.
namespace breakeven::ssi {

inline constexpr std::size_t epoch_triples = 10'000;

/// On omp, `paper` shares each iteration among the threads, and `paper_relaxed` gives each an iteration of its own.
enum class Method { paper, paper_relaxed, tuned };
inline constexpr std::array<std::string_view, 3> method_names{"paper", "paper-relaxed", "tuned"};

struct Options {
  Backend backend = Backend::seq;
  Method method = Method::tuned;
  int threads = 0;  ///< 0 is all
  std::uint64_t seed = 1;
  std::size_t dimensions = 200;
  float rate = 0.02F;
  float margin = 1;
  float deviation = 0.07F;  ///< of U at the start
  bool bias = true;         ///< whether b is learnt, or stays zero
  /// The share of all entries, those with the lowest weights, that is skipped once `undropped_triples` have passed.
  double drop = 0;
  std::size_t undropped_triples = 2 * epoch_triples;
  /// tuned: the triples that a thread scores before it applies their updates. 0 is its own choice.
  std::size_t relaxation = 0;
};

/// Since the last reset.
struct Progress {
  std::uint64_t triples = 0;
  std::uint64_t updates = 0;
};

/// Owns a model and trains it. The documents and links must outlive it. One seed gives every variant the same start and
/// the same triples.
class Trainer {
 public:
  virtual ~Trainer() = default;

  void reset();
  void train(std::size_t triples = epoch_triples);

  /// Until the next reset.
  void set_rate(float rate) { rate_ = rate; }

  const Model& model() const { return model_; }
  Progress progress() const { return progress_; }
  float drop_threshold() const { return thinned_.threshold; }

 protected:
  Trainer(const Documents& documents, std::span<const Link> links, const Options& options);

  /// Trains on the sampler's triples from `first` on, and returns how many of them changed the model.
  virtual std::size_t run(const Documents& documents, std::uint64_t first, std::size_t count) = 0;

  Options options_;
  TripleSampler sampler_;
  Model model_;
  float rate_ = 0;

 private:
  const Documents& documents_;
  Thinned thinned_{};
  Progress progress_;
};

std::unique_ptr<Trainer> make_trainer(const Documents& documents, std::span<const Link> links, const Options& options);

}  // namespace breakeven::ssi
