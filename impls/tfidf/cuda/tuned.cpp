// The tuned CUDA engine takes each chunk through the first four stages, and the whole corpus through the fifth.
#include "harness/runtime/cuda/scopes.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/core/backends.hpp"
#include "impls/tfidf/core/ngram_places.hpp"
#include "impls/tfidf/core/phases.hpp"
#include "impls/tfidf/cuda/rules.hpp"
#include "impls/tfidf/cuda/tuned_chunks.hpp"
#include "impls/tfidf/cuda/tuned_reweigh.hpp"
#include "impls/tfidf/cuda/tuned_rows.hpp"
#include "impls/tfidf/cuda/tuned_store.hpp"

namespace breakeven::tfidf {
namespace {

constexpr std::size_t largest_chunk_bytes = std::size_t{2} << 30;
constexpr std::size_t least_upload_bytes = std::size_t{8} << 20;
constexpr std::size_t most_upload_bytes = std::size_t{32} << 20;
// One chunk is worked on while the next one travels.
constexpr int upload_lanes = 2;
// A byte of text can need this much while it is counted, if it is all tiny, distinct tokens in long documents.
constexpr std::size_t scratch_for_each_byte = 32;
// Raw rows may take this part of the memory: they grow by copying, and are then written out beside themselves.
constexpr std::size_t part_for_rows = 8;

unsigned block_threads(int wanted, unsigned otherwise, const char* name) {
  if (wanted < 0 || wanted > 1024 || wanted % 32 != 0)
    throw InputError(name + std::string(" must be a multiple of 32, up to 1024"));
  return wanted > 0 ? wanted : otherwise;
}

class TunedEngine final : public DeviceEngine {
 public:
  explicit TunedEngine(const Options& options)
      : DeviceEngine(options),
        device_bytes_(options.tuned.device_bytes > 0 ? options.tuned.device_bytes : available_device_bytes()),
        rules_(options, own_stream_.get()),
        tokenizer_(state_, rules_.view().alphabet, block_threads(options.tuned.scan_threads, 128, "scan_threads")),
        vocabulary_(state_, rules_.view()),
        counter_(state_, block_threads(options.tuned.row_threads, 0, "row_threads"), options.tuned.row_slots,
                 places_a_token(options.ngrams)),
        store_(state_, copier_),
        writer_(state_) {}

  std::size_t row_store_bytes() const override { return store_.host_bytes(); }

  DeviceMatrix vectorise_on_device(Corpus corpus, StreamHandle stream, const Model* model) override {
    const DeviceScope scope(device_);
    if (options_.dictionary) throw InputError("cutting text into a dictionary's words needs a corpus in host memory");
    if (corpus.documents >= absent) throw InputError("a corpus holds fewer than 2^32 documents");
    if (options_.tokens == TokenRule::sklearn)
      throw InputError("the token rule 'sklearn' needs a corpus in host memory");
    open_ = false;
    apply(model);
    start_on(stream);
    visit_in_place(corpus, cutting(largest_chunk_bytes), state_, [&](const Chunk& chunk, std::size_t first) {
      count(chunk, first, first + chunk.documents == corpus.documents && !chunk.goes_on);
    });
    documents_ = corpus.documents;
    const DeviceMatrix matrix = make_matrix();
    last_work_.record(stream);
    return matrix;
  }

 private:
  AlphabetView host_alphabet() const {
    return alphabet_for(options_.tokens, options_.folding, options_.characters).view();
  }
  Weigher weigher() const { return {documents_, wants_counts()}; }

  std::size_t chunk_bytes(std::size_t wanted) const {
    if (options_.tuned.chunk_bytes > 0) return std::min(options_.tuned.chunk_bytes, largest_chunk_bytes);
    return std::clamp<std::size_t>(device_bytes_ / scratch_for_each_byte, 1, wanted);
  }

  /// Each n-gram is spelt out before it is known to be new, so chunks are smaller by the words that a token starts.
  Cutting cutting(std::size_t wanted) const {
    const std::size_t most = options_.ngrams.most;
    if (most == 1) return {host_alphabet(), chunk_bytes(wanted), true};
    return {host_alphabet(), divide_up(chunk_bytes(std::min(wanted, most_upload_bytes)), most * (most + 1) / 2), false};
  }

  void start() override {
    const DeviceScope scope(device_);
    start_on(own_stream_.get());
  }

  void start_on(cudaStream_t stream) {
    last_work_.hold_up(stream);  // the last call may have used another
    writer_.stop_sorting();
    state_.stream = stream;
    state_.zero(state_.device());
    chunks_ = 0;
    tokenizer_.clear();
    vocabulary_.clear();
    counter_.clear();
    store_.clear();
  }

  void take(Corpus corpus) override {
    const DeviceScope scope(device_);
    // Nothing overlaps the first upload or the last chunk's work, so a short corpus gets smaller chunks.
    const std::size_t bytes = std::clamp<std::size_t>(corpus.bytes() / 8, least_upload_bytes, most_upload_bytes);
    const auto visit = [this](const Chunk& chunk, std::size_t first) {
      const std::size_t done = documents_ + first;
      if (store_.device_bytes(done) > device_bytes_ / part_for_rows) store_.park(done, matrix_);
      count(chunk, done, false);
    };
    visit_uploaded(corpus, cutting(bytes), pipeline_, chunks_, state_.stream, visit);
  }

  /// Stage one. Returns with the tokenizer's counters read, while the GPU sorts the documents into their classes.
  TokenizerView tokenize(const Chunk& chunk, std::size_t first_document, std::size_t batch) {
    TokenizerView tokens{};
    for (;; tokenizer_.enlarge()) {
      state_.zero(&state_.device()->chunk);
      device_phase(phases::tokenize, state_.stream, batch, [&] {
        tokens = tokenizer_.tokenize(chunk);
        state_.request();
        counter_.plan(chunk, tokens, store_.rows_from(first_document, chunk.documents));
      });
      state_.receive();
      if (state_->chunk.spellings_full == 0) break;
    }
    tokenizer_.note_new_spellings(state_->chunk.new_spellings);
    return tokens;
  }

  /// Sorting is a chain of small kernels, so it costs little beside the counting. But the host knows only how many
  /// terms there may be, and each occurrence of a long token may be one.
  void sort_early() {
    const std::size_t long_tokens = state_->chunk.long_tokens >> 32;
    const std::size_t other_terms = state_->terms + state_->chunk.new_spellings;
    if (options_.ngrams.most == 1 && long_tokens <= other_terms)
      writer_.start_sorting(vocabulary_.terms(), other_terms + long_tokens);
  }

  /// Stages one and two. Returns each spelling's term, while the GPU still numbers the new ones.
  const std::uint32_t* find_terms(const Chunk& chunk, std::size_t first_document, std::size_t batch, bool is_last,
                                  TokenizerView& tokens) {
    const std::uint32_t* term_of_spelling = nullptr;
    for (;; tokenizer_.clear()) {
      tokens = tokenize(chunk, first_document, batch);
      device_phase(phases::strip_affixes, state_.stream, batch,
                   [&] { term_of_spelling = vocabulary_.add(chunk, tokens); });
      if (is_last) sort_early();
      state_.receive();
      if (const std::uint32_t bad = state_->chunk.bad_document_from_end; bad > 0)
        throw DocumentError(first_document + chunk.documents - bad, bad_bounds);
      if (!vocabulary_.grow_if_lacking()) break;
      writer_.stop_sorting();
    }
    if (options_.ngrams.most == 1) return term_of_spelling;
    device_phase(phases::strip_affixes, state_.stream, batch, [&] {
      term_of_spelling = vocabulary_.add_ngrams(options_.ngrams, counter_.token_ends(), chunk.documents, tokens);
    });
    return term_of_spelling;
  }

  /// Returns with the counters read, and so with the chunk's text free.
  void count(const Chunk& chunk, std::size_t first_document, bool is_last) try {
    const std::size_t batch = chunks_++;
    const auto phase = [&](const PhaseLabel& label, const auto& enqueue) {
      device_phase(label, state_.stream, batch, enqueue);
    };
    TokenizerView tokens{};
    const std::uint32_t* term_of_spelling = find_terms(chunk, first_document, batch, is_last, tokens);
    const std::size_t most_entries = counter_.most_entries();
    store_.make_room(most_entries);
    const RowStoreView rows = store_.rows_from(first_document, chunk.documents);
    const auto count_new_entries = [&](std::size_t most) {
      phase(phases::occurrence_table, [&] {
        state_.request();
        vocabulary_.count_documents(rows.terms, state_->entries, most);
      });
    };
    phase(phases::document_hash, [&] { counter_.count(chunk, tokens, term_of_spelling, rows); });
    count_new_entries(most_entries);
    state_.receive();

    std::size_t merged = 0;
    phase(phases::document_hash, [&] { merged = counter_.merge(chunk, rows); });
    if (merged == 0) return;
    count_new_entries(merged);
    state_.receive();
    if (state_->chunk.count_too_large != 0) throw DocumentError(first_document, count_too_large);
  } catch (const InputError&) {
    synchronize(state_.stream);  // the caller may free the text, and the next call may use another stream
    throw;
  }

  DeviceMatrix order_terms() {
    DeviceMatrix matrix;
    device_phase(phases::order, state_.stream, 0, [&] { writer_.order_terms(vocabulary_.terms(), weigher(), matrix); });
    return matrix;
  }

  DeviceMatrix make_matrix() {
    DeviceMatrix matrix = order_terms();
    device_phase(phases::weigh, state_.stream, 0, [&] {
      writer_.write_rows(store_.rows_from(0, documents_), documents_, state_->entries, weigher(), matrix);
      if (wants_counts()) weigh_counts(matrix);
    });
    return matrix;
  }

  /// Only the vocabulary visits the host, to be pruned. The raw rows are done with, and their memory takes the result.
  void weigh_counts(DeviceMatrix& matrix) {
    cudaStream_t stream = state_.stream;
    download_terms(matrix, pruned_, stream);
    synchronize(stream);
    const WeighingPlan plan = plan_weights(pruned_, [&] { return reweigher_.sum_columns(matrix, stream); });
    matrix.terms = pruned_.terms();
    matrix.term_bytes = pruned_.term_text.size();
    if (pruned_.term_offsets.size() == 0) {
      matrix.term_offsets = nullptr;
      matrix.term_text = nullptr;
      matrix.frequencies = nullptr;
    } else {
      copy_async(matrix.term_offsets, pruned_.term_offsets.data(), pruned_.term_offsets.bytes(), stream);
      copy_async(matrix.term_text, pruned_.term_text.data(), pruned_.term_text.bytes(), stream);
      copy_async(matrix.frequencies, pruned_.frequencies.data(), pruned_.frequencies.bytes(), stream);
    }
    reweigher_.weigh_rows(matrix, plan, store_.rows_from(documents_, 0), stream);
  }

  bool has_weighed_counts() const override { return !store_.has_parked(); }

  void complete() override {
    const DeviceScope scope(device_);
    if (!store_.has_parked()) {
      if (options_.tuned.pins_result) return download(make_matrix(), matrix_, state_.stream);
      return download_staged(make_matrix(), matrix_, copier_, state_.stream);
    }
    store_.park(documents_, matrix_);
    download_terms(order_terms(), matrix_, state_.stream);
    store_.write_parked(writer_, weigher(), matrix_);
  }

  int device_ = current_device();
  Stream own_stream_;
  Event last_work_{cudaEventDisableTiming};
  std::size_t device_bytes_;
  std::size_t chunks_ = 0;
  DeviceRules rules_;
  EngineState state_;
  StagedPipeline pipeline_{upload_lanes, options_.threads, phases::dma};
  StagedCopier copier_{options_.threads, phases::dma};
  Tokenizer tokenizer_;
  Vocabulary vocabulary_;
  RowCounter counter_;
  RowStore store_;
  MatrixWriter writer_;
  DeviceReweigher reweigher_;
  /// It has terms only.
  Matrix pruned_;
};

}  // namespace

std::unique_ptr<DeviceEngine> make_cuda_tuned(const Options& options) { return std::make_unique<TunedEngine>(options); }

}  // namespace breakeven::tfidf
