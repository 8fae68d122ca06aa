#pragma once

#include <memory>

#include "impls/ssi/model.hpp"

/// Supervised semantic indexing: learns to score a linked document above a random one. docs/ssi.md has the model.
namespace breakeven::ssi {

inline constexpr std::size_t epoch_triples = 10'000;
inline constexpr std::size_t most_paper_relaxation = 32;

/// On omp, `paper` shares each iteration among the threads, and `paper_relaxed` gives each an iteration of its own.
enum class Method { paper, paper_relaxed, tuned };
inline constexpr std::array<std::string_view, 3> method_names{"paper", "paper-relaxed", "tuned"};

/// How cuda tuned brings gradients to U: each document adds to its words, or each word sums over its documents.
enum class Update { automatic, by_document, by_word };
inline constexpr std::array<std::string_view, 3> update_names{"auto", "by-document", "by-word"};

struct CudaOptions {
  StreamHandle stream = nullptr;  ///< null is one of its own
  bool pinned = true;             ///< whether it pins the host memory that it owns
  bool pack = false;              ///< paper: one transfer for all documents of a batch
  bool half = false;              ///< tuned: products read 16-bit copies; sums and the model keep 32 bits
  Update update = Update::automatic;
};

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
  /// The triples that are scored before any of them updates the model; not for the paper's variants on omp. 0 is 1 for
  /// paper, and for tuned as many as the rate and the corpus allow.
  std::size_t relaxation = 0;
  CudaOptions cuda{};
};

/// Since the last reset.
struct Progress {
  std::uint64_t triples = 0;
  std::uint64_t updates = 0;
  /// tuned: the dense rows that were multiplied by a weight, forward and backward.
  std::uint64_t rows = 0;
  /// paper on cuda: the triples whose documents were in constant memory.
  std::uint64_t in_constant_memory = 0;
};

/// Owns a model and trains it. The documents and links must outlive it. One seed gives every variant the same start and
/// the same triples.
class Trainer {
 public:
  virtual ~Trainer() = default;

  void reset();

  /// On cuda, brings the GPU what it keeps there. The first train() after a reset does so if need be.
  void upload();

  /// On cuda it may return with its work enqueued; model() and progress() wait for that.
  void train(std::size_t triples = epoch_triples);

  /// Until the next reset.
  void set_rate(float rate) { rate_ = rate; }

  const Model& model();
  Progress progress();
  float drop_threshold() const { return thinned_.threshold; }

 protected:
  Trainer(const Documents& documents, std::span<const Link> links, const Options& options);

  /// Trains on the sampler's triples from `first` on.
  virtual void run(const Documents& documents, std::uint64_t first, std::size_t count) = 0;

  virtual void copy_to_device() {}
  /// Brings model_ and progress_ up to date.
  virtual void copy_to_host() {}

  Options options_;
  TripleSampler sampler_;
  Model model_;
  float rate_ = 0;
  Progress progress_;
  const Documents& documents_;
  Thinned thinned_{};

 private:
  void download();

  bool uploaded_ = false;
  bool downloaded_ = true;
};

/// The relaxation that a trainer with these options uses.
std::size_t relaxation_of(const Documents& documents, const Options& options);

/// What a trainer with these options starts from.
Model starting_model(std::size_t words, const Options& options);

/// A cuda trainer keeps the GPU that is current now, whichever thread calls it later.
std::unique_ptr<Trainer> make_trainer(const Documents& documents, std::span<const Link> links, const Options& options);

}  // namespace breakeven::ssi
