#include <fmt/format.h>

#include "datasets/corpus_arguments.hpp"
#include "datasets/formats/texts.hpp"
#include "datasets/io/size_on_disk.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/tool/flags.hpp"
#include "harness/tool/job_progress.hpp"
#include "harness/tool/notes.hpp"
#include "harness/tool/output_folder.hpp"
#include "impls/segment/compiler.hpp"
#include "impls/tfidf/core/backends.hpp"
#include "impls/tfidf/tool/command.hpp"
#include "impls/tfidf/tool/output.hpp"

namespace breakeven::tfidf {
namespace {

namespace fs = std::filesystem;

OutputRules output_rules() {
  const Names names{"tfidf.mtx", "tfidf.npz", "terms.txt", "documents.txt", "similar.csv"};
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
    Usage usage{"tfidf",
                "Turn documents into a sparse matrix of TF-IDF weights, and find similar ones",
                "breakeven tfidf articles/ --out vectors --similar 5\n"
                "  breakeven tfidf reviews.csv --column text --out vectors --weighting sklearn --format npz",
                {{"--out", &out_, "A folder for tfidf.mtx, terms.txt and documents.txt", "DIR", true},
                 {"--similar", &similar_, "Write each document's K most similar others to similar.csv", "K"},
                 {"--score", &score_, "What --similar ranks by: cosine, or dot for the paper's product", "NAME"},
                 {"--no-stem", &no_stem_, "Keep the endings of words"},
                 {"--stop-words", &stop_words_, "none, or a file of words (default: a built-in English list)", "FILE"},
                 {"--weighting", &weighting_, "paper or sklearn", "NAME"},
                 {"--min-df", &min_df_, "Keep terms that are in at least this many documents", "N"},
                 {"--max-df", &max_df_, "Keep terms that are in at most this share of the documents", "F"},
                 {"--max-features", &max_features_, "Keep this many terms, those with the highest total counts", "N"},
                 {"--format", &matrix_format_, "mtx (Matrix Market) or npz (for scipy.sparse.load_npz)", "NAME"}}};
    usage.is_tool = true;
    engine_.add_to(usage.options);
    const std::vector<Option> shared = corpus_.options();
    usage.options.insert(usage.options.begin(), shared.begin(), shared.end());
    return usage;
  }

  int run() override {
    Options options = read_options();
    const std::size_t similar = similar_.empty() ? 0 : parse_count("--similar", similar_, 1, 1e9);
    const auto score = parse_enum<Score>("score", score_, Names{"cosine", "dot"});
    index_of("format", matrix_format_, {"mtx", "npz"});
    check_paths();
    OutputFolder folder(out_, output_rules());
    std::optional<JobProgress> progress(std::in_place, [this] { return input_bytes(); });
    const std::unique_ptr<Engine> engine = read_corpus(options);
    progress->begin("Weighing");
    const Matrix& matrix = engine->finish();
    if (matrix.terms() == 0) throw InputError(join(corpus_.paths()) + ": no terms: " + why_empty(options));
    if (matrix.documents() == 1 && matrix.entries() == 0) {
      tell({"there is one document, so every weight is zero; --lines or --column split a file into many"});
    }
    std::optional<Neighbours> neighbours;
    if (similar > 0) {
      progress->begin("Finding similar documents");
      neighbours = find_similar(matrix, similar, options.backend, options.threads, score);
    }
    progress->begin("Writing");
    write(folder, matrix, neighbours, threads_of(options));
    progress.reset();
    fmt::print("{} documents, {} terms, {} entries, on {} {}: {}\n", matrix.documents(), matrix.terms(),
               matrix.entries(), name_of(options.backend), engine_.variant(), out_);
    return exit_code::done;
  }

 private:
  Options read_options() const {
    Options options{.backend = engine_.given_backend(),
                    .method = engine_.method<Method>(),
                    .stem = !no_stem_,
                    .weighting = parse_enum<Weighting>("weighting", weighting_, Names{"paper", "sklearn"})};
    if (engine_.has_threads()) options.threads = engine_.threads();
    if (!min_df_.empty()) options.pruning.min_df = parse_count("--min-df", min_df_, 0, 0x1p32);
    if (!max_features_.empty()) options.pruning.max_features = parse_count("--max-features", max_features_, 1, 0x1p32);
    if (!max_df_.empty()) options.pruning.max_df = parse_number(max_df_).value_or(0);
    if (!(options.pruning.max_df > 0 && options.pruning.max_df <= 1)) {
      throw InputError("--max-df takes a share of the documents, above 0 and at most 1, not '" + max_df_ + "'");
    }
    if (!stop_words_.empty()) options.stop_words = read_stop_words();
    return options;
  }

  double input_bytes() const { return datasets::size_on_disk(corpus_.paths()); }

  /// Returns an engine that has taken the corpus. It completes the options, while the first batches are read.
  std::unique_ptr<Engine> read_corpus(Options& options) try {
    const auto size = [this] { return input_bytes(); };
    const datasets::CorpusArguments::Reading reading{threads_of(options), engine_.tries_gpu(size),
                                                     [&] { return options.backend == Backend::cuda; }};
    options.dictionary = corpus_.load_dictionary<segment::Compiler>();
    std::unique_ptr<Engine> engine;
    Background worker(reading.threads);
    worker.start([&] {
      options.backend = engine_.choose_backend(size);
      engine = make_engine(options);
    });
    corpus_.read(worker, reading, [&](const datasets::Batch& batch) {
      engine->add({batch.text.data(), batch.offsets.data(), batch.documents()});
    });
    if (options.backend == Backend::cuda) use_gpu(engine_.device());
    return engine;
  } catch (const DocumentError& error) {
    throw corpus_.refusal_of(error.document, error.cause);
  }

  Names read_stop_words() const {
    if (stop_words_ == "none") return {};
    Names notes;
    Names lines = split(datasets::read_texts({stop_words_}, corpus_.format().encoding, notes), '\n');
    std::erase_if(lines, [](const std::string& line) { return line.starts_with('#'); });
    tell(notes);
    return lines;
  }

  void check_paths() const {
    if (out_.empty()) throw InputError("--out needs a path");
    for (const std::string& name : output_rules().names) corpus_.refuse_output(fs::path(out_) / name, {stop_words_});
  }

  /// Judged by the start of the corpus.
  std::string why_empty(const Options& given) const {
    if (corpus_.names().count == 0) return "it holds no documents";
    const auto has_terms = [&](const Options& options) {
      const std::array<std::uint64_t, 2> offsets{0, corpus_.first_text().size()};
      return make_engine(options)->vectorise({corpus_.first_text().data(), offsets.data(), 1}).terms() > 0;
    };
    if (!has_terms({.stop_words = Names()})) return "its documents hold no letters or digits";
    if (!(min_df_ + max_df_).empty() && has_terms({.stop_words = given.stop_words, .dictionary = given.dictionary})) {
      return fmt::format("--min-df and --max-df leave none, of {} documents", corpus_.names().count);
    }
    return "every word is a stop word; --stop-words none keeps them";
  }

  void write(OutputFolder& folder, const Matrix& matrix, const std::optional<Neighbours>& neighbours,
             int threads) const {
    folder.write("tfidf." + matrix_format_, [&](AtomicFile& file) {
      matrix_format_ == "npz" ? write_scipy_npz(file, matrix, threads) : write_matrix_market(file, matrix, threads);
    });
    folder.write("terms.txt", [&](AtomicFile& file) { write_terms(file, matrix, threads); });
    folder.write("documents.txt", [&](AtomicFile& file) { file.write(bytes_of(corpus_.names().view())); });
    if (neighbours)
      folder.write("similar.csv",
                   [&](AtomicFile& file) { write_neighbours(file, *neighbours, corpus_.names().list(), threads); });
    folder.commit();
  }

  datasets::CorpusArguments corpus_;
  std::string out_;
  std::string similar_;
  std::string score_ = "cosine";
  bool no_stem_ = false;
  std::string stop_words_;
  std::string weighting_ = "paper";
  std::string min_df_;
  std::string max_df_;
  std::string max_features_;
  std::string matrix_format_ = "mtx";
  EngineFlags engine_{{.variants = {method_names.begin(), method_names.end()},
                       .variants_help = "tuned or paper; on cuda, tuned, paper-atomic or paper-nonatomic",
                       .gpu_from = 0x1p31}};
};

}  // namespace

std::unique_ptr<Command> make_tool() { return std::make_unique<TfidfTool>(); }

}  // namespace breakeven::tfidf
