#pragma once

#include <memory>
#include <optional>
#include <span>

#include "harness/runtime/backend.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/names.hpp"
#include "impls/segment/spacer.hpp"
#include "impls/tfidf/corpus.hpp"
#include "impls/tfidf/matrix.hpp"
#include "impls/tfidf/tokens.hpp"
#include "impls/tfidf/weighting.hpp"

/// Turns UTF-8 documents into a sparse matrix of TF-IDF weights. A token is a run of letters and digits. It is folded,
/// dropped if it is a stop word, and stemmed, and what is left is a term. docs/tfidf.md has the exact rules.
///
///     tfidf::CorpusBuffer corpus;
///     for (const char* text : {"Cats run.", "A cat sleeps.", "Dogs bark."}) corpus.add(text);
///     const auto engine = tfidf::make_engine({.backend = Backend::omp});
///     const tfidf::Matrix& matrix = engine->vectorise(corpus.view());  // matrix.term(1) is "cat"
///
/// Any call that uses a GPU throws a std::runtime_error if CUDA reports a failure, such as a lack of memory.
namespace breakeven::tfidf {

/// Reports a document that breaks the rules of a Corpus, or that is beyond the engine's limits.
struct DocumentError : InputError {
  DocumentError(std::size_t number, std::string why);

  std::size_t document;  ///< its number in the whole corpus, counted from 0
  std::string cause;     ///< the message without that number
};

/// All methods give the same matrix, and `tuned` is the fastest. The others follow the paper: `paper` on seq and omp,
/// and `paper_atomic` and `paper_nonatomic` on cuda.
enum class Method { paper, paper_atomic, paper_nonatomic, tuned };
inline constexpr std::array<std::string_view, 4> method_names{"paper", "paper-atomic", "paper-nonatomic", "tuned"};

/// Settings of the paper's methods. A zero leaves the choice to the engine.
struct PaperSettings {
  std::size_t batch = 0;           ///< the documents that go through each stage together
  int document_threads = 0;        ///< on cuda: the threads that fill one document's table
  std::size_t bucket_size = 0;     ///< on cuda: the tokens that a bucket of that table holds
  std::size_t expected_terms = 0;  ///< on cuda: sizes the table of all terms, which cannot grow
  int key_bits = 64;               ///< the width of the hash that stands for a term, from 1 to 64
  bool overlap = true;             ///< on cuda: whether transfers run beside the kernels
  unsigned occurrence_blocks = 0;  ///< on cuda: the blocks that share the 256 threads which fill the table of all terms
};

/// Settings of the tuned method. A zero leaves the choice to the engine. All but the first are for cuda alone.
struct TunedSettings {
  std::size_t chunk_bytes = 0;   ///< the text that a thread or the GPU takes at a time
  std::size_t device_bytes = 0;  ///< the GPU memory to plan for, apart from the vocabulary
  int scan_threads = 0;          ///< the threads of a block that tokenizes
  int row_threads = 0;           ///< the threads of a block that counts a long document
  int row_slots = 0;             ///< the slots of that block's hash table
  /// On cuda, whether the result's arrays are pinned. That pays only if they stay with the engine for the next corpus.
  bool pins_result = true;
};

/// Chooses an engine, and the rules by which it makes terms and weights.
struct Options {
  Backend backend = Backend::seq;
  Method method = Method::tuned;
  int threads = 0;   ///< 0 is all
  bool stem = true;  ///< whether Porter's stemmer shortens the tokens that are all ASCII letters
  /// If set, replaces english_stop_words(). Each entry is split into tokens and folded like any text.
  std::optional<Names> stop_words;
  Weighting weighting = Weighting::paper;
  Pruning pruning;
  PaperSettings paper;
  TunedSettings tuned;
  TokenRule tokens = TokenRule::words;
  /// Tokens are folded before they are compared with the stop words or stemmed.
  Folding folding = Folding::nfkc_casefold;
  /// If set, the text is first cut into this dictionary's words by longest match, on the same backend, as Chinese
  /// needs. Each document must then be empty or end with white space.
  std::optional<segment::Dictionary> dictionary;
  /// Tokens of one character are dropped like stop words.
  bool drops_single_characters = false;
  Ngrams ngrams;  ///< for the method `tuned`
  Formula formula;
  /// If set, it must live as long as the program.
  const Characters* characters = nullptr;
};

/// Returns the options that give the matrix of scikit-learn's TfidfVectorizer with its defaults.
Options sklearn_options();

/// What a corpus has taught an engine. With it, other documents get the same columns and weights.
///
///     const tfidf::Model model = engine->fit(articles.view());
///     const tfidf::Matrix& matrix = engine->transform(news.view(), model);
struct Model {
  /// Those of the engine that made it. An engine that applies it may differ in backend, method, threads and settings.
  Options options;
  std::vector<std::uint64_t> term_offsets{0};  ///< into term_text; the terms are sorted by their bytes
  std::string term_text;
  std::vector<double> idf;  ///< the factor of each term's weights
  std::size_t documents = 0;
  double mean_length = 0;  ///< for bm25

  std::size_t terms() const { return idf.size(); }
  std::string_view term(std::size_t column) const {
    return {term_text.data() + term_offsets[column], term_offsets[column + 1] - term_offsets[column]};
  }

  /// Throws an InputError unless the arrays fit each other, the terms are sorted and distinct, and the numbers are
  /// finite.
  void check() const;
};

class CaseSettler;
struct WeighingPlan;

/// Vectorises one corpus after another, one call at a time. It keeps its buffers between them, but no term.
class Engine {
 public:
  virtual ~Engine();

  /// Takes the next documents of the corpus. They are in host memory, which the caller may reuse when this returns.
  /// Throws a DocumentError for a bad document, and an InputError if the corpus has too many documents or terms. After
  /// an exception, here or in finish(), the next call starts a new corpus.
  /// A caller that has applied settle_case() to each document can say so, which spares the engine a pass.
  void add(Corpus documents, bool is_case_settled = false);

  /// Ends the corpus and returns its matrix, or throws as add() does. The matrix belongs to the engine, and is valid
  /// until the engine's next call or its destruction. To keep it for longer, move it away.
  Matrix& finish();

  /// Adds `corpus` and finishes, for a corpus that is in memory all at once.
  Matrix& vectorise(Corpus corpus) {
    add(corpus);
    return finish();
  }

  /// Returns the model of the corpus that finish() has just ended, while its matrix still has its terms.
  Model model() const;

  Model fit(Corpus corpus) {
    vectorise(corpus);
    return model();
  }

  /// Ends the corpus like finish(), but with the model's columns and weights. Terms that the model lacks are dropped.
  /// Also throws an InputError if the model was made by other rules than the engine's.
  Matrix& finish(const Model& model);

  Matrix& transform(Corpus corpus, const Model& model) {
    add(corpus);
    return finish(model);
  }

  /// For the project's own backends: ends the corpus like finish(), but lets `planner` choose the columns and weights,
  /// given the terms and the number of the documents. See core/weight.hpp.
  using Planner = std::function<WeighingPlan(Matrix& terms, std::size_t documents, const SumCounts&)>;
  Matrix& finish_by(const Planner& planner);

  /// The options that it was made with, and its number of threads.
  const Options& options() const { return options_; }

  /// Forgets the documents that add() has taken since the last finish().
  void abandon() { open_ = false; }

  /// Returns the host memory that the last corpus's rows took besides the matrix. The paper's methods return 0.
  virtual std::size_t row_store_bytes() const { return 0; }

 protected:
  explicit Engine(Options options);

  /// Returns true if the weights are made afterwards, as they are for all but the paper's own. complete() must then
  /// store each count's bits in place of its weight, and drop no entry.
  bool wants_counts() const;

  /// Sets the model that the corpus in hand is weighed by, or null. Throws as finish(model) does.
  void apply(const Model* model);

  /// Prunes the terms of `terms`, or finds them in the model, and returns how to weigh the rows.
  WeighingPlan plan_weights(Matrix& terms, const SumCounts& sum_counts);

  /// Forgets the last corpus.
  virtual void start() = 0;
  /// Counts the terms of these documents. `documents_` is the number of those that came before.
  virtual void take(Corpus documents) = 0;
  /// Fills `matrix_`.
  virtual void complete() = 0;
  /// Returns true if complete() has turned the counts into weights by itself, where they lay.
  virtual bool has_weighed_counts() const { return false; }

  Options options_;
  Matrix matrix_;
  std::size_t documents_ = 0;
  bool open_ = false;

 private:
  Matrix& end_corpus(const Model* model, const Planner* planner = nullptr);

  std::optional<segment::Spacer> spacer_;
  std::unique_ptr<CaseSettler> settler_;
  const Model* model_ = nullptr;
  const Planner* planner_ = nullptr;
  double mean_length_ = 0;
};

/// The tuned CUDA engine, which also takes a corpus in GPU memory. It keeps the GPU that was current at its creation.
class DeviceEngine : public Engine {
 public:
  /// Vectorises a corpus whose text and offsets are in GPU memory, and abandons any that add() has begun. It waits for
  /// `stream` a few times, to size its tables, and returns with the last kernels enqueued there. The result's arrays
  /// belong to the engine, and are valid until its next call or its destruction. Throws as add() does, and also throws
  /// an InputError if the options have a dictionary or the rule `sklearn`. With a model, it works as transform() does.
  virtual DeviceMatrix vectorise_on_device(Corpus corpus, StreamHandle stream, const Model* model = nullptr) = 0;

 protected:
  using Engine::Engine;
};

/// Returns an engine, which keeps a copy of the options. Throws an InputError if the backend lacks the method, if a
/// setting is out of range, and for cuda in a build without CUDA.
std::unique_ptr<Engine> make_engine(const Options& options);

/// Like make_engine() for cuda, whatever `options.backend` says. Throws an InputError unless the method is `tuned`.
std::unique_ptr<DeviceEngine> make_device_engine(const Options& options);

/// Copies `source` into `destination` on `stream`, and waits for it. The destination's arrays are resized and pinned.
void download(const DeviceMatrix& source, Matrix& destination, StreamHandle stream);

/// Returns the stop words that an engine uses unless it is given others.
Names english_stop_words();

/// Returns the inverse document frequency of a term that `frequency` of the documents have.
double idf_of(std::uint64_t frequency, std::size_t documents, const Options& options);

/// Scales `row` to a Euclidean length of 1. The row must be empty or hold a value other than zero.
void make_unit_length(std::span<float> row);

}  // namespace breakeven::tfidf
