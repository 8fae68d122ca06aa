#include "impls/tfidf/bench/instance.hpp"

#include "harness/measure/plugin/instance.hpp"
#include "impls/tfidf/bench/data.hpp"
#include "impls/tfidf/core/backends.hpp"
#include "impls/tfidf/core/phases.hpp"

namespace breakeven::tfidf {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t tuned_files_a_thread = 256;

class HostInstance final : public JobInstance<Job> {
 public:
  HostInstance(const Case& c, const Job& job)
      : JobInstance(job),
        documents_(job.folder / documents_folder),
        search_(search_of(c)),
        vectorises_(!times_only_similarity(c)),
        engine_(make_engine(job_.options)) {}

  void poison() override {
    if (matrix_ != nullptr) tfidf::poison(*matrix_);
    neighbours_ = {};
  }

  void step() override {
    const Options& options = job_.options;
    if (!vectorises_) {
      neighbours_ = find_similar(*job_.expected, *job_.expected, search_);
      return;
    }
    matrix_ = job_.folder.empty() ? &engine_->vectorise(job_.corpus)
                                  : &vectorise_files(*engine_, options, documents_, job_.corpus.documents, buffer_);
    if (search_.most > 0) neighbours_ = find_similar(*matrix_, *matrix_, search_);
  }

  Check check() override {
    Check matrix = vectorises_ ? compare(*matrix_, *job_.expected, job_.repeats) : Check::done();
    return matrix.state == Check::State::done && search_.most > 0 ? compare(neighbours_, *job_.neighbours) : matrix;
  }

  Work work() const override {
    Work work = job_.work;
    // The documents are taken to be equally long.
    work.host_fallback_bytes = work.bytes / work.items * neighbours_.left_to_host;
    if (job_.options.method == Method::tuned && vectorises_) {
      work.counters["host_memory_factor"] =
          1 + static_cast<double>(engine_->row_store_bytes()) / static_cast<double>(matrix_->bytes());
    }
    return work;
  }

 private:
  fs::path documents_;
  Search search_;
  bool vectorises_;
  std::unique_ptr<Engine> engine_;
  CorpusBuffer buffer_;
  Matrix* matrix_ = nullptr;
  Neighbours neighbours_;
};

}  // namespace

bool times_only_similarity(const Case& c) { return c.word("timed") == "similarity"; }

Search search_of(const Case& c) {
  return {.most = c.count("similar"),
          .backend = c.backend(),
          .threads = static_cast<int>(c.count("threads")),
          .score = c.word("score") == "cosine" ? Score::cosine : Score::dot,
          .skips_own = true,
          .is_plain = c.variant->kind == Variant::Kind::paper};
}

Options options_of(const Case& c, std::size_t terms) {
  const auto number = [&](const char* axis) { return static_cast<int>(c.count(axis)); };
  Options options{.backend = c.backend(), .threads = number("threads"), .stem = c.word("stem") != "off"};
  if (c.variant->kind == Variant::Kind::peer) {
    if (times_only_similarity(c)) return options;
    options.stem = false;
    options.weighting = Weighting::sklearn;
    return options;
  }
  options.method = parse_enum<Method>("variant", c.variant->name, method_names);
  options.paper = {.batch = c.count("batch"),
                   .document_threads = number("doc_threads"),
                   .bucket_size = c.count("bucket_size"),
                   .expected_terms = terms,
                   .key_bits = number("key_bits") > 0 ? number("key_bits") : 64,
                   .overlap = c.word("overlap") != "off",
                   .occurrence_blocks = static_cast<unsigned>(c.count("occ_blocks"))};
  options.tuned = {c.count("chunk"), c.count("device_memory"), number("scan_threads"), number("row_threads"),
                   number("row_slots")};
  return options;
}

std::unique_ptr<Instance> make_host_instance(const Case& c, const Job& job) {
  return std::make_unique<HostInstance>(c, job);
}

Matrix& vectorise_files(Engine& engine, const Options& options, const fs::path& folder, std::size_t documents,
                        CorpusBuffer& buffer) {
  const bool tuned = options.method == Method::tuned;
  const int threads = tuned || options.backend == Backend::omp ? threads_of(options) : 1;
  const std::size_t batch = tuned ? tuned_files_a_thread * threads : batch_of(options);
  for (std::size_t first = 0; first < documents; first += batch) {
    {
      const Phase phase(phases::read, first / batch);
      read_documents(folder, first, std::min(batch, documents - first), threads, buffer);
    }
    engine.add(buffer.view());
  }
  return engine.finish();
}

}  // namespace breakeven::tfidf
