#pragma once

#include <memory>

#include "impls/ssi/evaluate.hpp"

/// Supervised semantic indexing learns from links between documents. It draws triples of a query, a document that the
/// query links to, and a random third, and moves a Model until the linked one scores higher by a margin. This header
/// trains, evaluate.hpp judges a model, and index.hpp searches with one. docs/ssi.md has the details.
///
///     const auto engine = tfidf::make_engine(ssi::vector_options(30000));
///     const ssi::Documents documents = ssi::with_unit_rows(std::move(engine->vectorise(corpus.view())));
///     const std::vector<ssi::Link> links{{0, 1}};  // the first document links to the second
///     const auto trainer = ssi::make_trainer(documents, links, {.backend = Backend::omp});
///     trainer->train(30 * ssi::epoch_triples);
///     const ssi::Model& model = trainer->model();
///
/// Any call that uses a GPU throws a std::runtime_error if CUDA reports a failure, such as a lack of memory.
namespace breakeven::ssi {

/// The triples of one epoch, which is also the largest Options::relaxation.
inline constexpr std::size_t epoch_triples = 10'000;
/// The largest Options::relaxation that `paper` takes on cuda.
inline constexpr std::size_t most_paper_relaxation = 32;

/// `tuned` trains in batches, and is the fastest. On omp, `paper` shares each triple's work among the threads.
/// `paper_relaxed`, which is for omp alone, gives each thread a triple of its own, and lets them race on the model.
enum class Method { paper, paper_relaxed, tuned };
inline constexpr std::array<std::string_view, 3> method_names{"paper", "paper-relaxed", "tuned"};

/// How `tuned` on cuda adds gradients to U: each document adds to its words, or each word sums over its documents.
enum class Update { automatic, by_document, by_word };
inline constexpr std::array<std::string_view, 3> update_names{"auto", "by-document", "by-word"};

/// Settings that only the cuda backend reads.
struct CudaOptions {
  StreamHandle stream = nullptr;  ///< where the trainer works; if null, it makes a stream of its own
  bool pinned = true;             ///< whether the trainer pins the host memory that it owns
  bool pack = false;              ///< paper: one transfer for all documents of a batch
  bool half = true;               ///< tuned: products read 16-bit copies; sums and the model keep 32 bits
  Update update = Update::automatic;
  bool atomics = false;  ///< paper: the triples of a batch add to the model with atomics, and so do not race
};

/// Chooses a trainer, the size of its model, and how it learns.
struct Options {
  Backend backend = Backend::seq;
  Method method = Method::tuned;
  int threads = 0;               ///< 0 is all
  std::uint64_t seed = 1;        ///< fixes the starting model and the triples
  std::size_t dimensions = 200;  ///< the length of a semantic vector
  float rate = 0.02F;            ///< the learning rate
  float margin = 1;              ///< a triple changes the model unless its linked document leads by this much
  float deviation = 0.07F;       ///< the standard deviation of U at the start
  bool bias = true;              ///< whether b is learnt, or stays zero
  /// The share of all entries, those with the lowest weights, that is skipped once `undropped_triples` have passed.
  double drop = 0;
  std::size_t undropped_triples = 2 * epoch_triples;
  /// The size of a batch, whose triples are all scored before any of them changes the model. Zero means 1 for the
  /// paper's methods, and for `tuned` as many as the rate and the corpus allow. On omp, the paper's methods take only
  /// 1.
  std::size_t relaxation = 0;
  CudaOptions cuda{};
};

/// What a trainer has done since its last reset.
struct Progress {
  std::uint64_t triples = 0;
  std::uint64_t updates = 0;  ///< the triples that fell short of the margin
  /// tuned: the dense rows that were multiplied by a weight, forward and backward.
  std::uint64_t rows = 0;
  /// paper on cuda: the triples whose documents were in constant memory.
  std::uint64_t in_constant_memory = 0;
};

/// Owns a model and trains it, one call at a time. One seed gives every method the same start and the same triples.
class Trainer {
 public:
  virtual ~Trainer() = default;

  /// Goes back to the starting model, the first triple and the options' rate.
  void reset();

  /// Takes over the model and the progress of another trainer of the same documents, and so goes on where that one is.
  /// Throws an InputError for `tuned`, which keeps more than its model between batches.
  void continue_from(Trainer& other);

  /// On cuda, copies to the GPU what the trainer keeps there. If it is not called, the next train() does so.
  void upload();

  /// Trains on the next `triples` triples. On cuda it may return with its work still enqueued.
  void train(std::size_t triples = epoch_triples);

  /// Changes the learning rate until the next reset.
  void set_rate(float rate) { rate_ = rate; }

  /// Waits for the training, and returns the model in host memory. It belongs to the trainer, and is valid until the
  /// next train() or reset(). To keep it for longer, use Model::copy_from().
  const Model& model();

  /// Waits for the training, and returns what `triples.learnt_leads(model())` does, up to rounding. The triples must be
  /// of the trainer's documents. It is quicker with `tuned`: on cuda the model stays on the GPU, and on the CPU the
  /// next batch reuses the semantic vectors.
  virtual std::vector<float> leads(const HeldOutTriples& triples) { return triples.learnt_leads(model()); }

  /// Waits for the training, and returns its counts.
  Progress progress();

  /// Returns the lowest weight that Options::drop keeps, or 0 if that option is 0.
  float drop_threshold() const { return thinned_.threshold; }

 protected:
  Trainer(const Documents& documents, std::span<const Link> links, const Options& options);

  /// Trains on the sampler's triples from `first` on.
  virtual void run(const Documents& documents, std::uint64_t first, std::size_t count) = 0;

  /// Runs before the first training after a reset.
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

/// Returns the size of the batches that a trainer with these options uses.
std::size_t relaxation_of(const Documents& documents, const Options& options);

/// Returns the model that a trainer with these options starts from, for documents with `words` terms.
Model starting_model(std::size_t words, const Options& options);

/// Returns a trainer, which refers to the documents and the links, so both must outlive it. On cuda it keeps the GPU
/// that is current now, whichever thread calls it later. Throws an InputError if make_sampler() refuses the links, if
/// the backend lacks the method, if an option is out of range, and for cuda in a build without CUDA.
std::unique_ptr<Trainer> make_trainer(const Documents& documents, std::span<const Link> links, const Options& options);

}  // namespace breakeven::ssi
