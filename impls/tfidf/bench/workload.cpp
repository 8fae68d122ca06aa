#include "impls/tfidf/bench/workload.hpp"

#include <cmath>
#include <sstream>

#include "datasets/flags.hpp"
#include "harness/measure/ceilings.hpp"
#include "harness/measure/plugin/input.hpp"
#include "harness/measure/ranks.hpp"
#include "harness/os/files.hpp"
#include "harness/runtime/hash.hpp"
#include "impls/tfidf/bench/command.hpp"
#include "impls/tfidf/bench/data.hpp"
#include "impls/tfidf/bench/instance.hpp"
#include "impls/tfidf/bench/peer_checks.hpp"
#include "impls/tfidf/core/phases.hpp"

namespace breakeven::tfidf {
namespace {

namespace fs = std::filesystem;

constexpr const char* corpus_file = "corpus.safetensors";

/// Tells a cold process how many documents to read, and how many terms to expect.
fs::path sizes_file(const Case& c, const fs::path& folder) { return folder / (checksum(c.id()) + ".sizes"); }

class CorpusInput final : public JobInput<Job> {
 public:
  CorpusInput(CorpusData data, const Context& context) : JobInput(context), data_(std::move(data)) {}

  std::string checksum() const override {
    return breakeven::checksum(parallel_checksum(data_.text.bytes()) +
                               parallel_checksum(std::as_bytes(std::span(data_.offsets))));
  }

  CommandLine command_line(const Case& c, const fs::path& /*folder*/, const fs::path& output) override {
    return command_line_of(c, job_for(c), context(), output);
  }

  Check check_command(const Case& c, const fs::path& output) override {
    Job job = job_for(c);
    job.repeats *= copies_of(c);
    return check_folder(job, output);
  }

 private:
  /// A reference depends on the number of documents, on stemming and on the weighting.
  using Task = std::tuple<std::size_t, bool, Weighting>;

  /// The reference comes from the paper's stages, which give the same matrix on any number of threads.
  const Matrix& reference(Task task) {
    if (!matrices_.contains(task)) {
      const auto [documents, stem, weighting] = task;
      const auto engine =
          make_engine({.backend = Backend::omp, .method = Method::paper, .stem = stem, .weighting = weighting});
      matrices_[task] = std::move(engine->vectorise(data_.view().slice(0, documents)));
    }
    return matrices_[task];
  }

  Job job_for(const Case& c) override {
    const Corpus whole = data_.view();
    const std::uint64_t limit = c.count("prefix") > 0 ? c.count("prefix") : whole.bytes();
    Job job{.corpus =
                whole.slice(0, std::lower_bound(whole.offsets, whole.offsets + whole.documents, limit) - whole.offsets),
            .options = options_of(c, 0)};
    const bool rows_repeat =
        job.corpus.documents == whole.documents && job.options.weighting == Weighting::paper && c.count("similar") == 0;
    job.repeats = rows_repeat ? data_.repeats : 1;
    const Task task{job.corpus.documents / job.repeats, job.options.stem, job.options.weighting};
    job.expected = &reference(task);
    job.options.paper.expected_terms = job.expected->terms();
    if (const std::size_t most = c.count("similar"); most > 0) {
      const Score score = search_of(c).score;
      const auto [known, is_new] = neighbours_.try_emplace({task, most, score});
      const Search plain{.most = most, .backend = Backend::omp, .score = score, .skips_own = true, .is_plain = true};
      if (is_new) known->second = find_similar(*job.expected, *job.expected, plain);
      job.neighbours = &known->second;
    }
    job.work = work_of(c, job, whole);
    return job;
  }

  void place(const Case& c, Job& job) override {
    job.corpus.text = placed_input(c, data_.text).as<const char>().data();
  }

  /// The files and cold scopes read a file for each document. A peer gets the corpus as arrays.
  void write_input(const Case& c, const Job& job, const fs::path& folder) const override {
    if (c.scope == Scope::cold) {
      const std::string sizes = std::to_string(job.corpus.documents) + " " + std::to_string(job.expected->terms());
      write_file(sizes_file(c, folder), bytes_of(sizes));
    }
    if (c.variant->kind != Variant::Kind::peer) {
      if (!fs::exists(folder / documents_folder)) write_documents(data_.view(), folder / documents_folder);
    } else if (times_only_similarity(c)) {
      const std::string prefix = c.count("prefix") > 0 ? std::to_string(c.count("prefix")) : "all";
      write_matrix(*job.expected, folder / ("matrix-" + prefix + "-" + c.word("stem")));
    } else if (!fs::exists(folder / corpus_file)) {
      using datasets::tensor_of;
      const std::string stop_words = join(english_stop_words(), "\n");
      datasets::write_scratch_tensors(folder / corpus_file, {{"text", tensor_of(data_.text.bytes())},
                                                             {"offsets", tensor_of(data_.offsets)},
                                                             {"stop_words", tensor_of(stop_words)}});
    }
  }

  Check check_output(const Case& c, const datasets::MappedTensors& output) override {
    const Job job = job_for(c);
    if (times_only_similarity(c))
      return check_rounded_neighbours(output, *job.expected, search_of(c).score, *job.neighbours);
    if (c.variant->name == "sklearn-hashing") {
      Options counting = job.options;
      counting.formula = {.idf = Idf::none, .norm = Norm::none};
      return check_hashed_rows(output, make_engine(counting)->vectorise(job.corpus));
    }
    return compare(read_matrix(output), *job.expected, job.repeats);
  }

  static Work work_of(const Case& c, const Job& job, Corpus whole) {
    const Matrix& once = *job.expected;
    const std::size_t row_bytes = once.columns.bytes() + once.values.bytes() + once.documents() * sizeof(std::uint64_t);
    const auto output = static_cast<double>(once.bytes() + (job.repeats - 1) * row_bytes);
    const auto input = static_cast<double>(job.corpus.bytes());
    return {.bytes = job.corpus.bytes(),
            .items = job.corpus.documents,
            .traffic = one_pass_traffic(c, input, output),
            // The time of a search for similar documents does not grow in step with the text, so it is not scaled up.
            .input_share = c.count("similar") > 0 ? 1 : input / static_cast<double>(whole.bytes()),
            .counters = {{"terms", static_cast<double>(once.terms())},
                         {"entries", static_cast<double>(once.entries() * job.repeats)},
                         {"matrix_bytes", output}}};
  }

  CorpusData data_;
  std::map<Task, Matrix> matrices_;
  std::map<std::tuple<Task, std::size_t, Score>, Neighbours> neighbours_;
};

/// Estimates the rate in bytes a second, to within a factor of a few.
double typical_rate(const Case& c) {
  if (c.variant->kind == Variant::Kind::peer) return 8e6;
  const bool tuned = c.variant->kind == Variant::Kind::tuned;
  const double from_memory =
      c.backend() == Backend::cuda ? (tuned ? 3e10 : 1e8) : std::pow(c.threads(), 0.8) * (tuned ? 6e8 : 5e7);
  if (c.scope == Scope::command) return std::min(from_memory / 2, 2e9);
  return c.scope == Scope::files || c.scope == Scope::cold ? std::min(from_memory, 5e8) : from_memory;
}

class TfidfWorkload final : public Workload {
 public:
  TfidfWorkload() : Workload(describe_study()) {}

  Estimate estimate(const Case& c, const Context& context) const override {
    const double whole = forecast_bytes(c, context);
    const double once = whole / static_cast<double>(c.dataset.repeats);
    const double used =
        (c.number("prefix") > 0 ? std::min(whole, c.number("prefix")) : whole) * static_cast<double>(copies_of(c));
    const bool has_many_files = c.scope == Scope::files || c.scope == Scope::cold;
    const double copies = c.variant->kind == Variant::Kind::peer ? 12 : has_many_files ? 2.5 : 1.5;
    const double pairs = c.count("similar") > 0 ? used * used / 3e6 : 0;
    Estimate estimate{
        .input_bytes = whole * (c.is_pageable() ? 2 : 1) + 2 * once,
        .host_bytes = copies * used + 50e6,
        .load_seconds = once / 3e7 / std::pow(usable_threads(), 0.8),
        .repetition_seconds = used / typical_rate(c) + pairs / 1e9 / c.threads() + (c.runs_outside() ? 0.3 : 0)};
    if (c.backend() == Backend::cuda) {
      // The paper's intermediate tables are large, and the tuned engine keeps within what is free.
      estimate.device_bytes = c.scope == Scope::resident                ? 10 * used + 1e8
                              : c.variant->kind == Variant::Kind::paper ? 1e9
                                                                        : 5e8;
    }
    return estimate;
  }

  std::string obstacle(const Case& c) const override {
    const bool only_searches = c.variant->name == "sparse-dot-topn" || c.variant->name == "cusparse";
    if (only_searches && !times_only_similarity(c)) return "it needs timed=similarity";
    if (times_only_similarity(c) &&
        (c.count("similar") == 0 || (c.scope != Scope::resident && c.scope != Scope::end_to_end)))
      return "timed=similarity needs a value of similar, and a matrix in memory";
    if (c.count("similar") > 0 && (c.scope == Scope::cold || c.scope == Scope::command ||
                                   (c.backend() == Backend::cuda && c.scope == Scope::resident))) {
      return "similarity is measured from a matrix in host memory, in a warm process";
    }
    return c.variant->name == "paper-nonatomic" && c.count("doc_threads") > 256 ? "a document has up to 256 sub-tables"
                                                                                : "";
  }

  bool has_plain_input(const Case& c, const Context& context) const override {
    return datasets::InputFlags(datasets::InputFlags::Kind::corpus, c).reads_plain_text(context.user_input);
  }

  std::unique_ptr<Input> load(const Case& c, const Context& context) const override {
    return std::make_unique<CorpusInput>(load_corpus(c, context), context);
  }

  void run_cold(const Case& c, const fs::path& folder, const fs::path& output,
                const std::function<void()>& stop_clock) const override {
    std::size_t documents = 0;
    std::size_t terms = 0;
    std::istringstream(read_file(sizes_file(c, folder))) >> documents >> terms;
    const Options options = options_of(c, terms);
    const auto engine = [&] {
      const Phase phase(phases::set_up);
      return make_engine(options);
    }();
    CorpusBuffer buffer;
    const fs::path texts = folder / documents_folder;
    const Matrix& matrix = vectorise_files(*engine, options, texts, documents, buffer);
    stop_clock();
    write_matrix(matrix, output);
  }
};

}  // namespace

std::unique_ptr<Workload> make_workload() { return std::make_unique<TfidfWorkload>(); }

}  // namespace breakeven::tfidf
