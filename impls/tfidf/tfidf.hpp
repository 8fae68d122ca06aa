#pragma once

#include <memory>
#include <optional>
#include <span>

#include "harness/runtime/backend.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/names.hpp"
#include "impls/tfidf/corpus.hpp"
#include "impls/tfidf/matrix.hpp"
#include "impls/tfidf/tokens.hpp"

/// Raw text in, a sparse matrix of tf x idf out. docs/tfidf.md defines tokens, terms and weights.
namespace breakeven::tfidf {

/// A document that an engine cannot take.
struct DocumentError : InputError {
  DocumentError(std::size_t number, std::string why);

  std::size_t document;  ///< from 0
  std::string cause;
};

/// `paper` is for the CPU, and the other two of the paper for the GPU.
enum class Method { paper, paper_atomic, paper_nonatomic, tuned };
inline constexpr std::array<std::string_view, 4> method_names{"paper", "paper-atomic", "paper-nonatomic", "tuned"};

/// paper: count / kept tokens x ln(documents / df). sklearn: count x (ln((documents + 1) / (df + 1)) + 1), unit rows.
enum class Weighting { paper, sklearn };

/// Which terms stay. The others still count as kept tokens.
struct Pruning {
  std::size_t min_df = 1;
  double max_df = 1;             ///< a share of the documents
  std::size_t max_features = 0;  ///< keeps the highest total counts, ties by bytes; 0 keeps all
};

/// For the paper's variants. Zero stands for the variant's own choice.
struct PaperSettings {
  std::size_t batch = 0;     ///< documents at a time
  int document_threads = 0;  ///< the threads that fill one document's table
  std::size_t bucket_size = 0;
  std::size_t expected_terms = 0;  ///< sizes the occurrence table, which cannot grow
  int key_bits = 64;
  bool overlap = true;
};

/// For the tuned variant. Zero stands for its own choice.
struct TunedSettings {
  std::size_t chunk_bytes = 0;   ///< the text that a thread or the GPU takes at a time
  std::size_t device_bytes = 0;  ///< the GPU memory to plan for, apart from the vocabulary
  int scan_threads = 0;          ///< in a block that tokenizes
  int row_threads = 0;           ///< in a block that counts a long document
  int row_slots = 0;             ///< in that block's table
};

struct Options {
  Backend backend = Backend::seq;
  Method method = Method::tuned;
  int threads = 0;
  bool stem = true;
  /// Replaces the built-in English list. Each is split into tokens and folded like any text.
  std::optional<Names> stop_words;
  Weighting weighting = Weighting::paper;
  Pruning pruning;
  PaperSettings paper;
  TunedSettings tuned;
  TokenRule tokens = TokenRule::words;
  /// Comes before stop words and stemming.
  Folding folding = Folding::nfkc_casefold;
};

/// Owns its tables and buffers, and vectorises one corpus after another. No term carries over between them.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Takes the next documents of the corpus from host memory, which is free again when it returns. After an
  /// exception, here or in finish(), the next call starts a new corpus.
  void add(Corpus documents);

  /// Ends the corpus. The matrix is the engine's until the next call, unless the caller moves it away.
  Matrix& finish();

  Matrix& vectorise(Corpus corpus) {
    add(corpus);
    return finish();
  }

  /// The host memory that the last corpus's rows took besides the matrix. Tuned engines only.
  virtual std::size_t row_store_bytes() const { return 0; }

 protected:
  explicit Engine(Options options);

  /// Whether `complete` must leave each count's bits in place of its weight, and drop no entry.
  bool wants_counts() const;

  virtual void start() = 0;
  /// `documents_` counts those that came before.
  virtual void take(Corpus documents) = 0;
  virtual void complete() = 0;

  Options options_;
  Matrix matrix_;
  std::size_t documents_ = 0;
  bool open_ = false;
};

/// The tuned CUDA engine, which also takes a corpus in GPU memory. It works on the GPU that was current at its
/// creation.
class DeviceEngine : public Engine {
 public:
  /// Text and offsets are in GPU memory. It waits for `stream` a few times, to size its tables, and returns with the
  /// last kernels enqueued. The arrays are the engine's until its next call. It gives the paper's weights, unpruned.
  virtual DeviceMatrix vectorise_on_device(Corpus corpus, StreamHandle stream) = 0;

 protected:
  using Engine::Engine;
};

std::unique_ptr<Engine> make_engine(const Options& options);
std::unique_ptr<DeviceEngine> make_device_engine(const Options& options);

/// Copies a matrix into pinned host memory, and waits for it.
void download(const DeviceMatrix& source, Matrix& destination, StreamHandle stream);

Names english_stop_words();

void make_unit_length(std::span<float> row);

}  // namespace breakeven::tfidf
