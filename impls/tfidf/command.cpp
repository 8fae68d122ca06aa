#include <fmt/core.h>

#include <list>

#include "datasets/archive.hpp"
#include "datasets/documents.hpp"
#include "datasets/text.hpp"
#include "harness/runtime/gpu.hpp"
#include "harness/runtime/quantity.hpp"
#include "impls/tfidf/backends.hpp"
#include "impls/tfidf/command_output.hpp"
#include "impls/tfidf/workload.hpp"

namespace breakeven::tfidf {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t batch_bytes = std::size_t{16} << 20;
constexpr std::size_t most_notes = 10;
constexpr std::size_t most_paths_to_compare = 100;
constexpr std::array output_names{"tfidf.mtx", "tfidf.npz", "terms.txt", "documents.txt", "similar.csv"};

void tell(const Names& notes) {
  for (std::size_t i = 0; i < std::min(notes.size(), most_notes); ++i)
    fmt::print(stderr, "breakeven: note: {}\n", notes[i]);
  if (notes.size() > most_notes) fmt::print(stderr, "breakeven: note: and {} more\n", notes.size() - most_notes);
}

/// Names are written one a line.
std::string on_one_line(const std::string& name) {
  std::string line;
  for (const char byte : name) line += byte == '\n' ? "\\n" : byte == '\r' ? "\\r" : std::string(1, byte);
  return line;
}

bool lies_within(const fs::path& path, const fs::path& root) {
  std::error_code absent;
  const fs::path relative = fs::relative(fs::absolute(path), fs::absolute(root), absent);
  return !absent && !relative.empty() && *relative.begin() != "..";
}

class TfidfTool final : public Command {
 public:
  Usage usage() override {
    return {
        "tfidf",
        "Turn documents into a sparse matrix of TF-IDF weights, and find similar ones",
        "breakeven tfidf articles/ --out vectors --similar 5\n"
        "  breakeven tfidf reviews.csv --column text --out vectors --weighting sklearn --format npz",
        {{"corpus", &paths_, "Folders, archives or files; a file is a document, unless --lines or --column", "CORPUS",
          true},
         {"--out", &out_, "A folder for tfidf.mtx, terms.txt and documents.txt", "DIR", true},
         {"--lines", &format_.lines, "Each line is a document"},
         {"--column", &format_.table.column,
          "Documents are this column of a table (a name, or a number from 1), or field of JSON Lines", "COLUMN"},
         {"--separator", &format_.table.separator, "The table's separator, or 'tab' (default: detected)", "CHARACTER"},
         {"--encoding", &format_.table.encoding, "The text's encoding, as iconv names it (default: detected)", "NAME"},
         {"--similar", &similar_, "Write each document's K most similar others to similar.csv", "K"},
         {"--no-stem", &no_stem_, "Leave words as they are, but for their case"},
         {"--stop-words", &stop_words_, "none, or a file of words (default: a built-in English list)", "FILE"},
         {"--weighting", &weighting_, "paper or sklearn", "NAME"},
         {"--min-df", &min_df_, "Keep terms that are in at least this many documents", "N"},
         {"--max-df", &max_df_, "Keep terms that are in at most this share of the documents", "F"},
         {"--max-features", &max_features_, "Keep this many terms, those with the highest total counts", "N"},
         {"--format", &matrix_format_, "mtx (Matrix Market) or npz (for scipy.sparse.load_npz)", "NAME"},
         {"--backend", &backend_, "seq, omp or cuda", "NAME"},
         {"--variant", &variant_, "tuned or paper; on cuda, tuned, paper-atomic or paper-nonatomic", "NAME"},
         {"--threads", &threads_, "CPU threads (default: all)", "N"},
         {"--device", &device_, "The GPU to use, as CUDA numbers them", "N"}}};
  }

  int run() override {
    const Options options = read_options();
    const std::size_t similar = similar_.empty() ? 0 : parse_count("--similar", similar_, 1, 1e9);
    index_of("format", matrix_format_, {"mtx", "npz"});
    check_paths();
    const auto engine = make_engine(options);
    const Matrix& matrix = vectorise(*engine, threads_of(options));
    if (matrix.terms() == 0) throw InputError(join(paths_) + ": no terms: " + why_empty());
    if (names_.size() == 1 && matrix.entries() == 0) {
      tell({"there is one document, so every weight is zero; --lines or --column split a file into many"});
    }
    std::optional<Neighbours> neighbours;
    if (similar > 0) neighbours = find_similar(matrix, similar, options.backend, options.threads);
    write(matrix, neighbours, threads_of(options));
    fmt::print("{} documents, {} terms, {} entries, on {} {}: {}\n", matrix.documents(), matrix.terms(),
               matrix.entries(), backend_, variant_, out_);
    return exit_code::done;
  }

 private:
  Options read_options() const {
    Options options{.backend = parse_enum<Backend>("backend", backend_, Names{"seq", "omp", "cuda"}),
                    .method = parse_enum<Method>("variant", variant_, method_names),
                    .stem = !no_stem_,
                    .weighting = parse_enum<Weighting>("weighting", weighting_, Names{"paper", "sklearn"})};
    if (!threads_.empty()) options.threads = static_cast<int>(parse_count("--threads", threads_, 1, 4096));
    if (!min_df_.empty()) options.pruning.min_df = parse_count("--min-df", min_df_, 0, 0x1p32);
    if (!max_features_.empty()) options.pruning.max_features = parse_count("--max-features", max_features_, 1, 0x1p32);
    if (!max_df_.empty()) options.pruning.max_df = parse_number(max_df_).value_or(0);
    if (!(options.pruning.max_df > 0 && options.pruning.max_df <= 1)) {
      throw InputError("--max-df takes a share of the documents, above 0 and at most 1, not '" + max_df_ + "'");
    }
    if (!stop_words_.empty()) options.stop_words = read_stop_words();
    if (!format_.table.separator.empty() && format_.table.column.empty())
      throw InputError("--separator needs --column");
    const auto device = static_cast<int>(parse_count("--device", device_, 0, 1023));
    const std::string obstacle = options.backend == Backend::cuda ? gpu::select(device) : "";
    if (!obstacle.empty()) throw InputError("--backend cuda: " + obstacle);
    return options;
  }

  Names read_stop_words() const {
    if (stop_words_ == "none") return {};
    Names notes;
    Names lines = split(datasets::decode_text(datasets::read_decompressed(stop_words_), stop_words_, "", notes), '\n');
    std::erase_if(lines, [](const std::string& line) { return line.starts_with('#'); });
    tell(notes);
    return lines;
  }

  void check_paths() const {
    if (out_.empty()) throw InputError("--out needs a path");
    if (std::error_code absent; fs::exists(out_, absent) && !fs::is_directory(out_))
      throw InputError(out_ + ": it is no folder");
    for (const std::string& path : paths_) {
      const auto holds = [&](const std::string& other) { return &other != &path && lies_within(path, other); };
      if (paths_.size() <= most_paths_to_compare && std::ranges::any_of(paths_, holds))
        tell({path + " is given twice, and counts twice"});
    }
    Names inputs = paths_;
    if (!stop_words_.empty()) inputs.push_back(stop_words_);
    for (const std::string& input : inputs) {
      for (const char* name : output_names) {
        if (!lies_within(fs::path(out_) / name, input)) continue;
        throw InputError(
            fmt::format("{}: the output would overwrite or join the input {}; choose another --out", out_, input));
      }
    }
  }

  const Matrix& vectorise(Engine& engine, int threads) {
    CorpusBuffer batch;
    std::size_t blank = 0;
    const auto take = [&](const std::string& name, std::string_view text) {
      names_.push_back(on_one_line(name));
      if (first_text_.size() < batch_bytes / 16) first_text_.append(text.substr(0, batch_bytes / 16)).push_back('\n');
      blank += static_cast<std::size_t>(text.find_first_not_of(" \t\r\n") == std::string::npos);
      batch.add(text);
      if (batch.view().bytes() < batch_bytes) return;
      engine.add(batch.view());
      batch.clear();
    };
    try {
      tell(datasets::read_documents(paths_, format_, threads, take));
      if (blank > 0) tell({fmt::format("blank documents are empty rows, and count in idf: {}", blank)});
      engine.add(batch.view());
      return engine.finish();
    } catch (const DocumentError& error) {
      throw InputError(fmt::format("document {}: {}", names_.at(error.document), error.cause));
    }
  }

  /// Judged by the start of the corpus.
  std::string why_empty() const {
    if (names_.empty()) return "it holds no documents";
    const auto has_terms = [&](const Options& options) {
      const std::array<std::uint64_t, 2> offsets{0, first_text_.size()};
      return make_engine(options)->vectorise({first_text_.data(), offsets.data(), 1}).terms() > 0;
    };
    if (!has_terms({.stop_words = Names()})) return "its documents hold no letters or digits";
    if (!(min_df_ + max_df_).empty() &&
        has_terms({.stop_words = stop_words_.empty() ? english_stop_words() : read_stop_words()})) {
      return fmt::format("--min-df and --max-df leave none, of {} documents", names_.size());
    }
    return "every word is a stop word; --stop-words none keeps them";
  }

  /// Each file appears whole, and none before all are on disk.
  void write(const Matrix& matrix, const std::optional<Neighbours>& neighbours, int threads) const {
    make_folder(out_);
    std::list<AtomicFile> files;
    Names written;
    const auto open = [&](const std::string& name) -> AtomicFile& {
      return files.emplace_back(fs::path(out_) / written.emplace_back(name));
    };
    matrix_format_ == "npz" ? write_scipy_npz(open("tfidf.npz"), matrix)
                            : write_matrix_market(open("tfidf.mtx"), matrix, threads);
    write_terms(open("terms.txt"), matrix);
    write_names(open("documents.txt"), names_);
    if (neighbours) write_neighbours(open("similar.csv"), *neighbours, names_, threads);
    for (AtomicFile& file : files) file.flush();
    for (AtomicFile& file : files) file.commit();
    for (const char* name : output_names) {
      const fs::path path = fs::path(out_) / name;
      if (!contains(written, name) && fs::exists(path))
        tell({path.string() + " is from an earlier run, and may not fit the new files"});
    }
  }

  Names paths_;
  std::string out_;
  datasets::DocumentFormat format_;
  std::string similar_;
  bool no_stem_ = false;
  std::string stop_words_;
  std::string weighting_ = "paper";
  std::string min_df_;
  std::string max_df_;
  std::string max_features_;
  std::string matrix_format_ = "mtx";
  // Never cuda unasked: reading the files is what takes the time, and a context takes more.
  std::string backend_ = "omp";
  std::string variant_ = "tuned";
  std::string threads_;
  std::string device_ = "0";
  Names names_;
  std::string first_text_;
};

}  // namespace

std::unique_ptr<Command> make_tool() { return std::make_unique<TfidfTool>(); }

}  // namespace breakeven::tfidf
