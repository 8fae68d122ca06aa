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

/// How a term's count in a document becomes its weight, where df is the number of documents that have the term.
///
///     paper:    count / kept tokens x ln(documents / df), where the kept tokens are the document's, less stop words
///     sklearn:  count x (ln((documents + 1) / (df + 1)) + 1), and each row is then scaled to unit length
enum class Weighting { paper, sklearn };

/// Says which terms stay in the matrix. The others still count as kept tokens.
struct Pruning {
  std::size_t min_df = 1;        ///< a term must be in at least this many documents
  double max_df = 1;             ///< and in at most this share of them
  std::size_t max_features = 0;  ///< of those, this many with the highest counts stay, ties by bytes; 0 is all
};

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
};

/// Vectorises one corpus after another, one call at a time. It keeps its buffers between them, but no term.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Takes the next documents of the corpus. They are in host memory, which the caller may reuse when this returns.
  /// Throws a DocumentError for a bad document, and an InputError if the corpus has too many documents or terms. After
  /// an exception, here or in finish(), the next call starts a new corpus.
  void add(Corpus documents);

  /// Ends the corpus and returns its matrix, or throws as add() does. The matrix belongs to the engine, and is valid
  /// until the engine's next call or its destruction. To keep it for longer, move it away.
  Matrix& finish();

  /// Adds `corpus` and finishes, for a corpus that is in memory all at once.
  Matrix& vectorise(Corpus corpus) {
    add(corpus);
    return finish();
  }

  /// Returns the host memory that the last corpus's rows took besides the matrix. The paper's methods return 0.
  virtual std::size_t row_store_bytes() const { return 0; }

 protected:
  explicit Engine(Options options);

  /// Returns true if the weights are made afterwards, as they are with pruning or scikit-learn's weighting. complete()
  /// must then store each count's bits in place of its weight, and drop no entry.
  bool wants_counts() const;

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
  std::optional<segment::Spacer> spacer_;
};

/// The tuned CUDA engine, which also takes a corpus in GPU memory. It keeps the GPU that was current at its creation.
class DeviceEngine : public Engine {
 public:
  /// Vectorises a corpus whose text and offsets are in GPU memory, and abandons any that add() has begun. It waits for
  /// `stream` a few times, to size its tables, and returns with the last kernels enqueued there. The result's arrays
  /// belong to the engine, and are valid until its next call or its destruction. Throws as add() does, and also throws
  /// an InputError if the options have a dictionary.
  virtual DeviceMatrix vectorise_on_device(Corpus corpus, StreamHandle stream) = 0;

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

/// Scales `row` to a Euclidean length of 1. The row must be empty or hold a value other than zero.
void make_unit_length(std::span<float> row);

}  // namespace breakeven::tfidf
