#include "impls/tfidf/tool/command.hpp"

#include <fmt/format.h>

#include "datasets/corpus_arguments.hpp"
#include "harness/mpi/message.hpp"
#include "harness/os/size_on_disk.hpp"
#include "harness/tool/flags.hpp"
#include "harness/tool/job_progress.hpp"
#include "harness/tool/notes.hpp"
#include "harness/tool/output_folder.hpp"
#include "impls/segment/compiler.hpp"
#include "impls/tfidf/cluster.hpp"
#include "impls/tfidf/core/backends.hpp"
#include "impls/tfidf/tool/model_file.hpp"
#include "impls/tfidf/tool/output.hpp"
#include "impls/tfidf/tool/rule_flags.hpp"

namespace breakeven::tfidf {
namespace {

namespace fs = std::filesystem;

/// An output of ranks has the first three in each part, and either kind replaces the other.
OutputRules output_rules() {
  const Names of_rows{"tfidf.mtx", "tfidf.npz", "documents.txt"};
  const Names names{"tfidf.mtx", "tfidf.npz", "terms.txt", "documents.txt", "similar.csv", model_file_name};
  const auto in_parts = [of_rows](const fs::path& folder) { return files_in_parts(folder, of_rows); };
  const auto is_own = [names](const fs::path& folder) {
    const auto has = [&](const fs::path& name) { return fs::exists(folder / name); };
    const auto has_rows = [&](const fs::path& in) {
      return (has(in / "tfidf.mtx") || has(in / "tfidf.npz")) && has(in / "documents.txt");
    };
    return (has("terms.txt") && (has_rows("") || has_rows("part-00000"))) || holds_only(folder, names);
  };
  return {names, is_own, in_parts};
}

class TfidfTool final : public Command {
 public:
  Usage usage() override {
    Usage usage{"tfidf", "Turn documents into a sparse matrix of TF-IDF weights, and find similar ones",
                "breakeven tfidf articles/ --out vectors --similar 5\n"
                "  breakeven tfidf news/ --using vectors --out news-vectors\n"
                "  breakeven tfidf reviews.csv --column text --out vectors --weighting sklearn --format npz\n"
                "  mpirun -n 8 breakeven tfidf crawl/ --lines --backend mpi --out vectors",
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
    if (engine_flags_.given_backend() == Backend::mpi) {
      try {
        ToolRank::run([this](const ToolRank& rank) { run_on(rank); });
      } catch (const DocumentError& error) {
        throw corpus_.refusal_of(error.document, error.cause);
      }
      return exit_code::done;
    }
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
    note_zero_weights(matrix.documents(), matrix.entries());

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
  void run_on(const ToolRank& rank) {
    const World& world = rank.world();
    rank.together([&] {
      if (read_search().most > 0) throw InputError("--similar needs the whole matrix in one process, and so no mpi");
      index_of("format", matrix_format_, {"mtx", "npz"});
      read_options();
      check_paths(corpus_.with_paths({}));
    });
    const ToolRank::Engine own = rank.choose_engine(engine_flags_);
    options_.backend = own.backend;
    options_.threads = threads_ = own.threads;
    PartsFolder folder(&rank, out_, output_rules());
    rank.together([&] {
      if (!model_) options_.dictionary = corpus_.load_dictionary<segment::Compiler>();
      engine_ = make_engine(options_);
    });
    Background worker(own.threads);
    if (own.backend == Backend::cuda) worker.start([&] { use_gpu(own.device); });
    add_documents(corpus_, worker, own.backend == Backend::cuda, &rank);

    const Matrix* rows = nullptr;
    if (model_) {
      rank.together([&] { rows = &engine_->finish(*model_); });
    } else {
      RankMatrix result = finish_on_ranks(*engine_, world);
      rows = &result.rows;
      model_ = std::move(result.model);
    }
    const std::uint64_t documents = sum_over(world, rows->documents());
    const std::uint64_t entries = sum_over(world, rows->entries());
    // A rank without documents cannot tell why there are no terms.
    const bool tells_why = rows->documents() > 0 || documents == 0;
    rank.together([&] {
      if (tells_why) refuse_empty(corpus_, documents, rows->terms());
      folder.write_part("tfidf." + matrix_format_, [&](AtomicFile& file) { write_rows(file, *rows); });
      folder.write_part("documents.txt", [&](AtomicFile& file) { file.write(bytes_of(corpus_.names().view())); });
      if (rank.is_first()) write_vocabulary(folder.whole());
    });
    folder.commit();
    if (!rank.is_first()) return;
    note_zero_weights(documents, entries);
    fmt::print("{} documents, {} terms, {} entries, in {} parts: {}\n", documents, rows->terms(), entries, world.size(),
               out_);
  }

  void refuse_empty(const datasets::CorpusArguments& corpus, std::size_t documents, std::size_t terms) const {
    if (documents == 0) throw InputError(join(corpus.paths()) + ": no terms: it holds no documents");
    if (terms == 0 && using_.empty())
      throw InputError(join(corpus.paths()) + ": no terms: " + why_empty(corpus, documents));
  }

  void note_zero_weights(std::size_t documents, std::size_t entries) const {
    if (entries == 0 && !(using_.empty() && against_.empty())) {
      tell({"no document has a term of the vocabulary that tells documents apart, so the matrix is empty"});
    } else if (entries == 0 && documents == 1) {
      tell({"there is one document, so every weight is zero; --lines or --column split a file into many"});
    }
  }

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

  double input_bytes() const { return size_on_disk(corpus_.paths()) + size_on_disk(against_); }

  /// Applies the model, or else makes it. The matrix lasts until the next call.
  Matrix& vectorise(datasets::CorpusArguments& corpus) {
    read(corpus);
    // The progress of reading goes on if another corpus follows.
    if (&corpus == &corpus_) progress_->begin("Weighing");
    Matrix& matrix = model_ ? engine_->finish(*model_) : engine_->finish();
    refuse_empty(corpus, matrix.documents(), matrix.terms());
    if (!model_) model_ = engine_->model();
    return matrix;
  }

  /// Hands the corpus to the engine, which is made while the first batches are read.
  void read(datasets::CorpusArguments& corpus) try {
    const auto size = [this] { return input_bytes(); };
    if (!model_) options_.dictionary = corpus.load_dictionary<segment::Compiler>();
    const bool expects_gpu = engine_flags_.tries_gpu(size);
    threads_ = threads_of(options_);
    Background worker(threads_);
    worker.start([&] {
      if (engine_ && options_.backend == Backend::cuda) use_gpu(engine_flags_.device());
      if (engine_) return;
      options_.backend = engine_flags_.choose_backend(size);
      engine_ = make_engine(options_);
    });
    add_documents(corpus, worker, expects_gpu);
    if (options_.backend == Backend::cuda) use_gpu(engine_flags_.device());
  } catch (const DocumentError& error) {
    throw corpus.refusal_of(error.document, error.cause);
  }

  void add_documents(datasets::CorpusArguments& corpus, Background& worker, bool expects_gpu,
                     const ToolRank* rank = nullptr) {
    const datasets::CorpusArguments::Reading reading{.threads = threads_,
                                                     .expects_gpu = expects_gpu,
                                                     .has_gpu = [&] { return options_.backend == Backend::cuda; },
                                                     .will_be_cut = options_.dictionary.has_value(),
                                                     .rank = rank};
    corpus.read(worker, reading, [&](const datasets::Batch& batch) {
      engine_->add({batch.text.data(), batch.offsets.data(), batch.documents()});
    });
  }

  /// Judged by the start of the corpus.
  std::string why_empty(const datasets::CorpusArguments& corpus, std::size_t documents) const {
    const auto has_terms = [&](const Options& options) {
      const std::array<std::uint64_t, 2> offsets{0, corpus.first_text().size()};
      return make_engine(options)->vectorise({corpus.first_text().data(), offsets.data(), 1}).terms() > 0;
    };
    if (!has_terms({.stop_words = Names()})) return "its documents hold no letters or digits";
    if (!has_terms({.stop_words = options_.stop_words, .dictionary = options_.dictionary}))
      return "every word is a stop word; --stop-words none keeps them";
    if (rules_.prunes_by_frequency())
      return fmt::format("--min-df and --max-df leave none, of {} documents", documents);
    return options_.ngrams.least > 1 ? "no document has as many words as --ngrams asks for"
                                     : "--tokens sklearn drops the words of one character";
  }

  void write_rows(AtomicFile& file, const Matrix& matrix) const {
    matrix_format_ == "npz" ? write_scipy_npz(file, matrix, threads_) : write_matrix_market(file, matrix, threads_);
  }

  void write_vocabulary(OutputFolder& folder) const {
    folder.write("terms.txt", [&](AtomicFile& file) { write_terms(file, model_.value(), threads_); });
    folder.write(model_file_name, [&](AtomicFile& file) { write_model(file, model_.value()); });
  }

  void write(OutputFolder& folder, const Matrix& matrix, const std::optional<Neighbours>& neighbours,
             const datasets::CorpusArguments& searched) const {
    folder.write("tfidf." + matrix_format_, [&](AtomicFile& file) { write_rows(file, matrix); });
    write_vocabulary(folder);
    folder.write("documents.txt", [&](AtomicFile& file) { file.write(bytes_of(corpus_.names().view())); });
    if (neighbours) {
      folder.write("similar.csv", [&](AtomicFile& file) {
        write_neighbours(file, *neighbours, corpus_.names().list(), searched.names().list(), threads_);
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
                             .gpu_from = 0x1p31,
                             .has_mpi = true}};

  int threads_ = 1;
  Options options_;
  std::optional<Model> model_;
  std::optional<JobProgress> progress_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace

std::unique_ptr<Command> make_tool() { return std::make_unique<TfidfTool>(); }

}  // namespace breakeven::tfidf
