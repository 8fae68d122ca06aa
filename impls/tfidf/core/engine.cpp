#include "impls/tfidf/tfidf.hpp"

#include <fmt/format.h>

#include <limits>
#include <numeric>

#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/core/alphabet.hpp"
#include "impls/tfidf/core/backends.hpp"
#include "impls/tfidf/core/phases.hpp"
#include "impls/tfidf/core/sklearn_case.hpp"

namespace breakeven::tfidf {
namespace {

void check_bounds(Corpus corpus, std::size_t documents_before, const Options& options) {
  const auto check = [&](std::size_t first, std::size_t count) {
    for (std::size_t d = first; d < first + count; ++d) {
      const std::uint64_t begin = corpus.offsets[d];
      const std::uint64_t end = corpus.offsets[d + 1];
      if (begin > end || end > corpus.offsets[corpus.documents] ||
          (begin < end && !ends_document(corpus.text[end - 1]))) {
        throw DocumentError(documents_before + d, bad_bounds);
      }
      if (options.tokens == TokenRule::sklearn && begin < end && corpus.text[end - 1] == '_')
        throw DocumentError(documents_before + d, bad_bounds);
      if (options.ngrams.most > 1 && end - begin > longest_with_ngrams)
        throw DocumentError(documents_before + d, too_long_for_ngrams);
      if (options.dictionary && begin < end && !segment::is_space(corpus.text[end - 1]))
        throw DocumentError(documents_before + d, "with a dictionary, its last byte must be white space");
    }
  };
  constexpr std::size_t documents_a_task = 2048;
  parallel_for(corpus.documents, documents_a_task, check, options.threads);
}

/// Checks the options, and returns them with the number of threads filled in.
Options resolved(Options options) {
  const bool for_gpu = options.method == Method::paper_atomic || options.method == Method::paper_nonatomic;
  if (options.backend == Backend::mpi ||
      (options.method != Method::tuned && for_gpu != (options.backend == Backend::cuda))) {
    throw InputError(
        fmt::format("tfidf has no variant {} on {}: seq and omp have paper and tuned, and cuda has "
                    "paper-atomic, paper-nonatomic and tuned",
                    method_names.at(static_cast<std::size_t>(options.method)), name_of(options.backend)));
  }
  if (!(options.pruning.max_df > 0 && options.pruning.max_df <= 1)) {
    throw InputError("max_df is a share of the documents, above 0 and at most 1");
  }
  if (options.paper.key_bits < 1 || options.paper.key_bits > 64) throw InputError("a key has 1 to 64 bits");
  const auto [least, most] = options.ngrams;
  if (least < 1 || least > most || most > Ngrams::longest)
    throw InputError(fmt::format("n-grams have from 1 to {} words, not from {} to {}", Ngrams::longest, least, most));
  if (most > 1 && options.method != Method::tuned) throw InputError("only the tuned variant makes n-grams");
  if (options.tokens == TokenRule::sklearn && options.folding == Folding::nfkc_casefold)
    throw InputError("the token rule 'sklearn' takes the folding 'lower-case' or 'none'");
  const Formula& formula = options.formula;
  if (!(formula.k1 >= 0 && formula.k1 <= 1e6 && formula.b >= 0 && formula.b <= 1))
    throw InputError("BM25's k1 is from 0 to a million, and its b from 0 to 1");
  options.threads = threads_of(options);
  return options;
}

bool have_same_rules(const Options& a, const Options& b) {
  const auto rules = [](const Options& each) {
    return std::tie(each.stem, each.stop_words, each.weighting, each.tokens, each.folding, each.drops_single_characters,
                    each.ngrams, each.formula);
  };
  const auto words = [](const Options& each) { return each.dictionary ? each.dictionary->lines() : ""; };
  return rules(a) == rules(b) && (words(a).data() == words(b).data() || words(a) == words(b));
}

}  // namespace

int threads_of(const Options& options) {
  if (options.backend == Backend::seq) return 1;
  return options.threads > 0 ? options.threads : usable_threads();
}

std::size_t batch_of(const Options& options) {
  constexpr std::size_t papers_batch = 64;
  if (options.paper.batch > 0) return options.paper.batch;
  return papers_batch * (options.backend == Backend::omp ? threads_of(options) : 1);
}

DocumentError::DocumentError(std::size_t number, std::string why)
    : InputError(fmt::format("document {}, counting from 0: {}", number, why)),
      document(number),
      cause(std::move(why)) {}

Options sklearn_options() {
  return {.stem = false,
          .stop_words = Names(),
          .weighting = Weighting::sklearn,
          .tokens = TokenRule::sklearn,
          .folding = Folding::lower_case,
          .drops_single_characters = true};
}

Engine::~Engine() = default;

Engine::Engine(Options options) : options_(std::move(options)) {
  if (options_.tokens == TokenRule::sklearn && options_.folding == Folding::lower_case)
    settler_ = std::make_unique<CaseSettler>();
  if (!options_.dictionary) return;
  spacer_.emplace(
      *options_.dictionary,
      segment::Options{.backend = options_.backend, .method = segment::Method::tuned, .threads = options_.threads});
}

bool Engine::wants_counts() const {
  const Pruning& pruning = options_.pruning;
  const bool prunes = pruning.min_df > 1 || pruning.max_df < 1 || pruning.max_features > 0 || pruning.choose;
  return prunes || model_ != nullptr || planner_ != nullptr || options_.weighting != Weighting::paper ||
         options_.ngrams.most > 1 || options_.formula.tf != TermFrequency::count;
}

void Engine::apply(const Model* model) {
  model_ = nullptr;
  planner_ = nullptr;
  if (model != nullptr && !have_same_rules(options_, model->options))
    throw InputError("the model was made by other rules than this engine's; make the engine from the model's options");
  model_ = model;
  matrix_.model_terms = 0;
}

WeighingPlan Engine::plan_weights(Matrix& terms, const SumCounts& sum_counts) {
  if (planner_ != nullptr) return (*planner_)(terms, documents_, sum_counts);
  if (model_ != nullptr)
    return {adopt_terms(terms, *model_, options_.threads), {options_.weighting, options_.formula, model_->mean_length}};
  if (options_.weighting == Weighting::bm25) {
    const std::vector<std::uint64_t> totals = sum_counts();
    mean_length_ = mean_length_of(std::reduce(totals.begin(), totals.end()), documents_);
  }
  return {prune_terms(terms, documents_, options_, sum_counts), {options_.weighting, options_.formula, mean_length_}};
}

Model Engine::model() const {
  if (open_ || model_ != nullptr || matrix_.term_offsets.size() == 0)
    throw std::logic_error("a model needs the terms of a corpus that finish() has just ended");
  Model model{.options = options_,
              .term_offsets = {matrix_.term_offsets.begin(), matrix_.term_offsets.end()},
              .term_text = {matrix_.term_text.begin(), matrix_.term_text.end()},
              .documents = documents_,
              .mean_length = mean_length_};
  model.options.pruning.choose = nullptr;
  model.idf.reserve(matrix_.terms());
  for (const std::uint32_t frequency : matrix_.frequencies)
    model.idf.push_back(idf_of(frequency, documents_, options_));
  return model;
}

void Engine::add(Corpus documents, bool is_case_settled) {
  if (!std::exchange(open_, false)) {
    documents_ = 0;
    start();
  }
  if (documents_ + documents.documents >= std::numeric_limits<std::uint32_t>::max()) {
    throw InputError("a corpus holds fewer than 2^32 documents");
  }
  check_bounds(documents, documents_, options_);
  if (documents.documents > 0 && settler_ && !is_case_settled)
    documents = settler_->settle(documents, options_.characters, options_.threads);
  if (documents.documents > 0 && spacer_) {
    const auto& [text, offsets] = spacer_->space_out(documents.text, {documents.offsets, documents.documents + 1});
    take({text.data(), offsets.data(), documents.documents});
  } else if (documents.documents > 0) {
    take(documents);
  }
  documents_ += documents.documents;
  open_ = true;
}

Matrix& Engine::finish() { return end_corpus(nullptr); }

Matrix& Engine::finish(const Model& model) { return end_corpus(&model); }

Matrix& Engine::finish_by(const Planner& planner) { return end_corpus(nullptr, &planner); }

Matrix& Engine::end_corpus(const Model* model, const Planner* planner) {
  if (!open_) add({});
  open_ = false;
  apply(model);
  planner_ = planner;
  complete();
  if (wants_counts() && !has_weighed_counts()) {
    const Phase phase(phases::weigh);
    reweigh(matrix_, plan_weights(matrix_, [this] { return sum_columns(matrix_, options_.threads); }),
            options_.threads);
  }
  return matrix_;
}

std::unique_ptr<Engine> make_engine(const Options& options) {
  const bool tuned = options.method == Method::tuned;
  if (options.backend != Backend::cuda) return (tuned ? make_cpu_tuned : make_cpu_paper)(resolved(options));
  return tuned ? make_device_engine(options) : make_cuda_paper(resolved(options));
}

std::unique_ptr<DeviceEngine> make_device_engine(const Options& options) {
  if (options.method != Method::tuned) throw InputError("only the tuned variant takes a corpus in GPU memory");
  Options on_gpu = options;
  on_gpu.backend = Backend::cuda;
  return make_cuda_tuned(resolved(on_gpu));
}

}  // namespace breakeven::tfidf
