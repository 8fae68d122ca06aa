#include "impls/tfidf/tool/command.hpp"

#include <fmt/format.h>

#include "datasets/corpus_arguments.hpp"
#include "datasets/io/size_on_disk.hpp"
#include "harness/tool/flags.hpp"
#include "harness/tool/job_progress.hpp"
#include "harness/tool/notes.hpp"
#include "harness/tool/output_folder.hpp"
#include "impls/segment/compiler.hpp"
#include "impls/tfidf/core/backends.hpp"
#include "impls/tfidf/tool/model_file.hpp"
#include "impls/tfidf/tool/output.hpp"
#include "impls/tfidf/tool/rule_flags.hpp"

namespace breakeven::tfidf {
namespace {

namespace fs = std::filesystem;

OutputRules output_rules() {
  const Names names{"tfidf.mtx", "tfidf.npz", "terms.txt", "documents.txt", "similar.csv", model_file_name};
  const auto is_own = [names](const fs::path& folder) {
    const auto has = [&](const char* name) { return fs::exists(folder / name); };
    return ((has("tfidf.mtx") || has("tfidf.npz")) && has("terms.txt") && has("documents.txt")) ||
           holds_only(folder, names);
  };
  return {names, is_own};
}

class TfidfTool final : public Command {
 public:
  Usage usage() override {
    Usage usage{"tfidf", "Turn documents into a sparse matrix of TF-IDF weights, and find similar ones",
                "breakeven tfidf articles/ --out vectors --similar 5\n"
                "  breakeven tfidf news/ --using vectors --out news-vectors\n"
                "  breakeven tfidf reviews.csv --column text --out vectors --weighting sklearn --format npz",
                corpus_.options()};
    usage.options.insert(
        usage.options.end(),
        {{"--out", &out_, "A folder for tfidf.mtx, terms.txt, documents.txt and the vocabulary", "DIR", true},
         {"--using", &using_, "Take the columns, the idf and the settings from this earlier output", "DIR"},
         {"--similar", &similar_, "Write each document's K most similar others to similar.csv", "K"},
         {"--against", &against_, "Find those in this corpus, which also gives the vocabulary; repeatable", "CORPUS"},
         {"--score", &score_, "What --similar ranks by: cosine, or dot for the paper's product", "NAME"},
         {"--min-score", &min_score_, "Leave out similar documents that score less", "F"},
         {"--format", &matrix_format_, "mtx (Matrix Market) or npz (for scipy.sparse.load_npz)", "NAME"}});
    std::ranges::copy(rules_.options(), std::back_inserter(usage.options));
    usage.is_tool = true;
    engine_flags_.add_to(usage.options);
    return usage;
  }

  int run() override {
    Search search = read_search();
    index_of("format", matrix_format_, {"mtx", "npz"});
    read_options();
    engine_flags_.apply_to_input();
    datasets::CorpusArguments others = corpus_.with_paths(against_);
    check_paths(others);
    OutputFolder folder(out_, output_rules());
    progress_.emplace([this] { return input_bytes(); });
    const Matrix searched = against_.empty() ? Matrix() : std::move(vectorise(others));
    const Matrix& matrix = vectorise(corpus_);
    if (matrix.entries() == 0 && matrix.model_terms > 0) {
      tell({"no document has a term of the vocabulary that tells documents apart, so the matrix is empty"});
    } else if (matrix.entries() == 0 && matrix.documents() == 1) {
      tell({"there is one document, so every weight is zero; --lines or --column split a file into many"});
    }

    std::optional<Neighbours> neighbours;
    if (search.most > 0) {
      progress_->begin("Finding similar documents");
      search.backend = options_.backend;
      search.threads = options_.threads;
      neighbours = find_similar(matrix, against_.empty() ? matrix : searched, search);
    }
    progress_->begin("Writing");
    write(folder, matrix, neighbours, against_.empty() ? corpus_ : others);
    progress_.reset();
    fmt::print("{} documents, {} terms, {} entries, on {} {}: {}\n", matrix.documents(), matrix.terms(),
               matrix.entries(), name_of(options_.backend), engine_flags_.variant(), out_);
    return exit_code::done;
  }

 private:
  Search read_search() const {
    if (similar_.empty() && !(against_.empty() && min_score_.empty()))
      throw InputError("--against and --min-score are for --similar");
    return {
        .most = similar_.empty() ? 0 : parse_count("--similar", similar_, 1, 1e9),
        .score = parse_enum<Score>("score", score_, Names{"cosine", "dot"}),
        .least_score = min_score_.empty() ? 0 : parse_real("--min-score", min_score_, 0, score_ == "dot" ? 1e30 : 1),
        .skips_own = against_.empty()};
  }

  void read_options() {
    Names given = rules_.given();
    if (corpus_.has_dictionary()) given.emplace_back("--dict");
    if (!using_.empty() && !given.empty())
      throw InputError(fmt::format("--using takes all settings from {}; leave out {}", using_, join(given)));
    if (const fs::path path = using_; path.filename() == model_file_name && fs::is_regular_file(path))
      using_ = path.has_parent_path() ? path.parent_path() : ".";
    if (!using_.empty()) model_ = read_model(using_);
    options_ = model_ ? model_->options : rules_.read(corpus_.format().encoding);
    options_.backend = engine_flags_.given_backend();
    options_.method = engine_flags_.method<Method>();
    if (engine_flags_.has_threads()) options_.threads = engine_flags_.threads();
  }

  void check_paths(const datasets::CorpusArguments& others) const {
    if (out_.empty()) throw InputError("--out needs a path");
    if (std::error_code missing; fs::equivalent(using_, out_, missing))
      throw InputError("--out is the folder of --using, whose matrix would be lost; name another");
    if (contains(corpus_.paths(), "-") && contains(against_, "-"))
      throw InputError("only one corpus can be standard input");
    for (const std::string& path : against_) {
      if (std::error_code missing; fs::exists(fs::path(path) / model_file_name, missing))
        throw InputError(path + ": it is an output of tfidf, and --against takes the documents themselves");
    }
    for (const std::string& name : output_rules().names) {
      for (const auto* corpus : {&corpus_, &others})
        corpus->refuse_output(fs::path(out_) / name, {rules_.stop_words_file()});
    }
  }

  double input_bytes() const { return datasets::size_on_disk(corpus_.paths()) + datasets::size_on_disk(against_); }

  /// Applies the model, or else makes it. The matrix lasts until the next call.
  Matrix& vectorise(datasets::CorpusArguments& corpus) {
    read(corpus);
    if (corpus.names().count == 0) throw InputError(join(corpus.paths()) + ": no terms: it holds no documents");
    // The progress of reading goes on if another corpus follows.
    if (&corpus == &corpus_) progress_->begin("Weighing");
    if (model_) return engine_->finish(*model_);
    Matrix& matrix = engine_->finish();
    if (matrix.terms() == 0) throw InputError(join(corpus.paths()) + ": no terms: " + why_empty(corpus));
    model_ = engine_->model();
    return matrix;
  }

  /// Hands the corpus to the engine, which is made while the first batches are read.
  void read(datasets::CorpusArguments& corpus) try {
    const auto size = [this] { return input_bytes(); };
    if (!model_) options_.dictionary = corpus.load_dictionary<segment::Compiler>();
    const datasets::CorpusArguments::Reading reading{.threads = threads_of(options_),
                                                     .expects_gpu = engine_flags_.tries_gpu(size),
                                                     .has_gpu = [&] { return options_.backend == Backend::cuda; },
                                                     .will_be_cut = options_.dictionary.has_value()};
    Background worker(reading.threads);
    worker.start([&] {
      if (engine_ && options_.backend == Backend::cuda) use_gpu(engine_flags_.device());
      if (engine_) return;
      options_.backend = engine_flags_.choose_backend(size);
      engine_ = make_engine(options_);
    });
    corpus.read(worker, reading, [&](const datasets::Batch& batch) {
      engine_->add({batch.text.data(), batch.offsets.data(), batch.documents()});
    });
    if (options_.backend == Backend::cuda) use_gpu(engine_flags_.device());
  } catch (const DocumentError& error) {
    throw corpus.refusal_of(error.document, error.cause);
  }

  /// Judged by the start of the corpus.
  std::string why_empty(const datasets::CorpusArguments& corpus) const {
    const auto has_terms = [&](const Options& options) {
      const std::array<std::uint64_t, 2> offsets{0, corpus.first_text().size()};
      return make_engine(options)->vectorise({corpus.first_text().data(), offsets.data(), 1}).terms() > 0;
    };
    if (!has_terms({.stop_words = Names()})) return "its documents hold no letters or digits";
    if (!has_terms({.stop_words = options_.stop_words, .dictionary = options_.dictionary}))
      return "every word is a stop word; --stop-words none keeps them";
    if (rules_.prunes_by_frequency())
      return fmt::format("--min-df and --max-df leave none, of {} documents", corpus.names().count);
    return options_.ngrams.least > 1 ? "no document has as many words as --ngrams asks for"
                                     : "--tokens sklearn drops the words of one character";
  }

  void write(OutputFolder& folder, const Matrix& matrix, const std::optional<Neighbours>& neighbours,
             const datasets::CorpusArguments& searched) const {
    const int threads = threads_of(options_);
    folder.write("tfidf." + matrix_format_, [&](AtomicFile& file) {
      matrix_format_ == "npz" ? write_scipy_npz(file, matrix, threads) : write_matrix_market(file, matrix, threads);
    });
    folder.write("terms.txt", [&](AtomicFile& file) { write_terms(file, model_.value(), threads); });
    folder.write(model_file_name, [&](AtomicFile& file) { write_model(file, model_.value()); });
    folder.write("documents.txt", [&](AtomicFile& file) { file.write(bytes_of(corpus_.names().view())); });
    if (neighbours) {
      folder.write("similar.csv", [&](AtomicFile& file) {
        write_neighbours(file, *neighbours, corpus_.names().list(), searched.names().list(), threads);
      });
    }
    folder.commit();
  }

  datasets::CorpusArguments corpus_;
  RuleFlags rules_;
  std::string out_;
  std::string using_;
  std::string similar_;
  Names against_;
  std::string score_ = "cosine";
  std::string min_score_;
  std::string matrix_format_ = "mtx";
  EngineFlags engine_flags_{{.variants = {method_names.begin(), method_names.end()},
                             .variants_help = "tuned or paper; on cuda, tuned, paper-atomic or paper-nonatomic",
                             .gpu_from = 0x1p31}};

  Options options_;
  std::optional<Model> model_;
  std::optional<JobProgress> progress_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace

std::unique_ptr<Command> make_tool() { return std::make_unique<TfidfTool>(); }

}  // namespace breakeven::tfidf
