#include "impls/segment/bench/instance.hpp"

#include "harness/measure/plugin/instance.hpp"
#include "harness/os/files.hpp"
#include "harness/runtime/system.hpp"
#include "harness/stats/median.hpp"
#include "impls/segment/compiler.hpp"

namespace breakeven::segment {
namespace {

class HostInstance final : public JobInstance<Job> {
 public:
  HostInstance(const Case& c, const Job& job)
      : JobInstance(job),
        file_(job.folder / text_file),
        is_prepared_(c.variant->name == "paper-prepared"),
        collects_late_(c.variant->kind == Variant::Kind::partial) {
    const double start = now_seconds();
    const Dictionary dictionary(datasets::words_in(*job_.lists, Compiler::word_of_entry).words);
    engine_ = c.variant->name == "darts" ? make_darts_engine(dictionary) : make_engine(dictionary, job_.options);
    job_.work.counters["load_seconds"] = now_seconds() - start;
    paper_ = dynamic_cast<PaperEngine*>(engine_.get());
    if (paper_ == nullptr) return;
    job_.work.counters["dictionary_bytes"] = static_cast<double>(paper_->stages().trie().bytes());
    job_.work.counters["dictionary_fill"] = paper_->stages().trie().fill();
    if (is_prepared_) paper_->stages().filter_all(job_.texts);
  }

  void poison() override {
    if (boundaries_ != nullptr) segment::poison(*boundaries_);
    if (tally_ != nullptr) segment::poison(*tally_);
    if (text_counts_ != nullptr) segment::poison(*text_counts_);
    if (!collects_late_) return;
    for (Batch& batch : paper_->stages().batches()) std::fill(batch.terms.begin(), batch.terms.end(), Term{});
  }

  void step() override {
    if (is_prepared_) return cut_prepared();
    if (collects_late_) return paper_->stages().filter_and_cut_all(job_.texts, job_.counts);
    Texts texts = job_.texts;
    if (!job_.folder.empty()) texts.bytes = {mapped_.emplace(file_).as<char>().data(), texts.bytes.size()};
    if (!job_.counts) {
      boundaries_ = &engine_->segment(texts);
    } else if (paper_ != nullptr) {
      text_counts_ = &paper_->count_each(texts);
    } else {
      tally_ = &engine_->count(texts);
    }
  }

  Check check() override {
    if (collects_late_ && job_.counts) text_counts_ = &paper_->stages().collect_counts();
    if (collects_late_ && !job_.counts) boundaries_ = &paper_->stages().collect_boundaries();
    const Reference& reference = *job_.reference;
    return !job_.counts        ? reference.judge(*boundaries_)
           : tally_ != nullptr ? reference.judge(*tally_)
                               : reference.judge(*text_counts_);
  }

  Work work() const override {
    Work work = job_.work;
    work.host_fallback_bytes = engine_->host_fallback_bytes();
    if (!io_seconds_.empty()) work.counters["io_seconds"] = estimate_median(io_seconds_).median;
    return work;
  }

 private:
  void cut_prepared() {
    const double start = now_seconds();
    paper_->stages().cut_all(job_.counts);
    if (job_.options.backend == Backend::cuda)
      io_seconds_.push_back(now_seconds() - start - paper_->stages().kernel_seconds());
  }

  std::filesystem::path file_;
  /// The paper's counts point into the mapped file, so it must outlast the step.
  std::optional<MappedFile> mapped_;
  /// Whether the texts are filtered before the clock starts, and whether the terms are collected after it stops.
  bool is_prepared_;
  bool collects_late_;
  std::unique_ptr<Engine> engine_;
  PaperEngine* paper_ = nullptr;
  Boundaries* boundaries_ = nullptr;
  Tally* tally_ = nullptr;
  TextCounts* text_counts_ = nullptr;
  /// For each step, this holds the time during which no kernel ran.
  std::vector<double> io_seconds_;
};

}  // namespace

Options options_of(const Case& c) {
  const auto number = [&](const char* axis) { return static_cast<int>(c.count(axis)); };
  Options options{.backend = c.backend(), .threads = number("threads")};
  options.rules = {parse_enum<Algorithm>("match", c.word("match"), algorithm_names), c.word("dictionary_only") == "on"};
  if (c.variant->kind == Variant::Kind::peer) return options;
  if (c.variant->kind == Variant::Kind::tuned) {
    options.tuned = {c.count("chunk"), c.count("stretch"), number("block_threads"), number("blocks"),
                     c.count("counters")};
    return options;
  }
  options.method = Method::paper;
  options.paper.batch_texts = c.count("batch");
  options.paper.count_apart = c.word("count") == "separate";
  if (c.backend() != Backend::cuda) return options;
  if (number("block_threads") > 0) options.paper.block_threads = number("block_threads");
  options.paper.cache = parse_enum<Cache>("cache", c.word("cache"), cache_names);
  options.paper.overlap = c.word("pipeline") == "async";
  return options;
}

std::unique_ptr<Instance> make_host_instance(const Case& c, const Job& job) {
  return std::make_unique<HostInstance>(c, job);
}

}  // namespace breakeven::segment
