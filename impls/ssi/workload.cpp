#include "impls/ssi/workload.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "harness/runtime/hash.hpp"
#include "impls/ssi/evaluate.hpp"
#include "impls/ssi/ssi.hpp"
#include "impls/ssi/workload_data.hpp"

namespace breakeven::ssi {
namespace {

constexpr std::size_t epochs_to_hold = 10;
// A relaxed run of fixed length must take the held-out loss this share of the way that the reference takes it.
constexpr double least_share_of_gain = 0.75;

bool runs_to_target(const Case& c) { return c.word("stop") == "target"; }
std::size_t fixed_triples(const Case& c) {
  return static_cast<std::size_t>(std::round(c.number("epochs") * epoch_triples));
}

Options options_of(const Case& c, std::uint64_t seed) {
  return {.backend = c.backend(),
          .method = parse_enum<Method>("variant", c.variant->name, method_names),
          .threads = c.threads(),
          .seed = seed + (c.count("draw") << 32),
          .rate = static_cast<float>(c.number("rate")),
          .bias = c.word("bias") == "on",
          .drop = c.number("drop"),
          .relaxation = c.count("relaxation")};
}

/// What all cases of a group share.
struct Problem {
  Problem(LinkedCorpus loaded, std::uint64_t seed)
      : corpus(std::move(loaded)),
        held_out(corpus.documents, corpus.links.held_out, seed),
        cosine_error(error_of(held_out.cosine_leads())) {
    constexpr std::size_t sample = 200;
    const TripleSampler sampler = make_sampler(corpus.links.kept, corpus.documents.documents(), CounterRandom(seed));
    for (std::size_t i = 0; i < sample; ++i) {
      const Triple triple = sampler(i);
      std::set<std::uint32_t> words;
      for (const std::uint32_t document : {triple.query, triple.relevant, triple.other}) {
        const SparseVector vector = vector_of(corpus.documents, document);
        words.insert(vector.words, vector.words + vector.size);
        entries_a_triple += static_cast<double>(vector.size) / sample;
      }
      visited_share += static_cast<double>(words.size()) / static_cast<double>(corpus.documents.terms() * sample);
    }
  }

  LinkedCorpus corpus;
  HeldOutTriples held_out;
  double cosine_error;
  double entries_a_triple = 0;
  double visited_share = 0;
};

class Run : public Instance {
 public:
  Run(const Problem& problem, const Options& options)
      : problem_(problem),
        margin_(options.margin),
        trainer_(make_trainer(problem.corpus.documents, problem.corpus.links.kept, options)) {}

  /// The output is the model, which reset() leaves untrained.
  void poison() override {}
  void reset() override { trainer_->reset(); }

  Work work() const override {
    const Progress progress = trainer_->progress();
    const auto triples = static_cast<double>(progress.triples);
    const double bytes = triples * problem_.entries_a_triple * (sizeof(std::uint32_t) + sizeof(float));
    return {.bytes = static_cast<std::uint64_t>(bytes),
            .items = progress.triples,
            .traffic = {.host_read = bytes},
            .counters = {{"triples", triples},
                         {"error", error_},
                         {"cosine_error", problem_.cosine_error},
                         {"update_share", static_cast<double>(progress.updates) / triples},
                         {"visited_share", problem_.visited_share},
                         {"drop_threshold", trainer_->drop_threshold()}}};
  }

 protected:
  /// Returns the held-out loss, and notes the error.
  double evaluate() {
    const std::vector<float> leads = problem_.held_out.learnt_leads(trainer_->model());
    error_ = error_of(leads);
    return loss_of(leads, margin_);
  }

  const Problem& problem_;
  float margin_;
  std::unique_ptr<Trainer> trainer_;
  double error_ = 1;
};

class FixedRun final : public Run {
 public:
  FixedRun(const Problem& problem, const Options& options, std::size_t triples, double reference_loss)
      : Run(problem, options), triples_(triples), first_loss_(evaluate()), reference_loss_(reference_loss) {}

  void step() override { trainer_->train(triples_); }

  Check check() override {
    if (!(reference_loss_ < first_loss_))
      return Check::wrong("at this rate and length the reference learns nothing to compare with");
    const double loss = evaluate();
    if (first_loss_ - loss >= least_share_of_gain * (first_loss_ - reference_loss_)) return Check::done();
    return Check::wrong(fmt::format("the held-out loss went from {:.5f} to {:.5f}, and the reference's to {:.5f}",
                                    first_loss_, loss, reference_loss_));
  }

 private:
  std::size_t triples_;
  double first_loss_;
  double reference_loss_;
};

class RunToTarget final : public Run {
 public:
  RunToTarget(const Problem& problem, const Options& options, double target) : Run(problem, options), target_(target) {}

  bool trains() const override { return true; }
  void step() override { trainer_->train(); }

  void reset() override {
    Run::reset();
    epochs_held_ = 0;
  }

  Check check() override {
    if (!std::isfinite(evaluate())) return Check::gave_up("diverged");
    epochs_held_ = error_ <= target_ ? epochs_held_ + 1 : 0;
    return epochs_held_ == epochs_to_hold ? Check::done(error_) : Check::more(error_);
  }

 private:
  double target_;
  std::size_t epochs_held_ = 0;
};

class LinkedInput final : public Input {
 public:
  LinkedInput(LinkedCorpus corpus, std::uint64_t seed) : problem_(std::move(corpus), seed), seed_(seed) {}

  std::string checksum() const override {
    const auto of = [](const auto& array) {
      return parallel_checksum(std::as_bytes(std::span(array.data(), array.size())));
    };
    const auto& [documents, links] = problem_.corpus;
    return breakeven::checksum(of(documents.row_offsets) + of(documents.columns) + of(documents.values) +
                               of(links.kept) + of(links.held_out));
  }

  std::unique_ptr<Instance> prepare(const Case& c, StreamHandle /*stream*/) override {
    const Options options = options_of(c, seed_);
    if (!runs_to_target(c))
      return std::make_unique<FixedRun>(problem_, options, fixed_triples(c), reference_loss(options, fixed_triples(c)));
    const double usual_target = c.dataset.base == "wikispeedia" ? 0.05 : 0.01;
    return std::make_unique<RunToTarget>(problem_, options, c.number("target") > 0 ? c.number("target") : usual_target);
  }

 private:
  double reference_loss(Options options, std::size_t triples) {
    const auto [known, is_new] = losses_.try_emplace({triples, options.seed, options.rate, options.bias, options.drop});
    if (is_new) {
      options.backend = Backend::seq;
      options.method = Method::paper;
      const auto trainer = make_trainer(problem_.corpus.documents, problem_.corpus.links.kept, options);
      trainer->train(triples);
      known->second = loss_of(problem_.held_out.learnt_leads(trainer->model()), options.margin);
    }
    return known->second;
  }

  Problem problem_;
  std::uint64_t seed_;
  std::map<std::tuple<std::size_t, std::uint64_t, float, bool, double>, double> losses_;
};

class SsiWorkload final : public Workload {
 public:
  SsiWorkload() : Workload(describe_study()) {}

  Estimate estimate(const Case& c, const Context& /*context*/) const override {
    const bool generated = c.dataset.base == "generated";
    const double terms = generated ? 250 : 800;
    const double entries = terms * (generated ? c.number("documents") : 4604);
    const double triples = runs_to_target(c) ? 40.0 * epoch_triples : static_cast<double>(fixed_triples(c));
    const double rows_a_second = (c.variant->kind == Variant::Kind::tuned ? 4e7 : 1e7) * std::pow(c.threads(), 0.8);
    return {.input_bytes = 16 * entries + 2e8,
            .host_bytes = 2000 * c.number("words") + (c.number("drop") > 0 ? 12 * entries : 0) + 5e7,
            .load_seconds = (generated ? 0.3 : 3) + entries / 1e7,
            .repetition_seconds = 4 * terms * triples / rows_a_second};
  }

  std::unique_ptr<Input> load(const Case& c, const Context& context) const override {
    return std::make_unique<LinkedInput>(load_corpus(c, context), context.seed);
  }

  std::unique_ptr<Command> tool() const override { return make_tool(); }
};

}  // namespace

std::unique_ptr<Workload> make_workload() { return std::make_unique<SsiWorkload>(); }

}  // namespace breakeven::ssi
