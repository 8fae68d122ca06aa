#include "impls/ssi/workload_run.hpp"

#include <fmt/core.h>

#include <cmath>

namespace breakeven::ssi {
namespace {

// A run of fixed length that races or rounds must take the held-out loss this share of the way that the reference takes
// it.
constexpr double least_share_of_gain = 0.5;
// An exact one must end this near the reference's model, as a share of the way that the reference went.
constexpr double tolerance = 1e-3;
// At a very low rate, rounding matters more. This is a share of the model's norm.
constexpr double rounding = 1e-6;
constexpr double most_tipped_share = 0.05;
constexpr double entry_bytes = sizeof(std::uint32_t) + sizeof(float);

double held_out_loss(const Problem& problem, const Model& model, float margin) {
  return loss_of(problem.held_out.learnt_leads(model), margin);
}

class Run : public Instance {
 public:
  explicit Run(const Job& job)
      : job_(job), trainer_(make_trainer(job.documents, job.problem.corpus.links.kept, job.options)) {}

  /// The output is the model, which reset() leaves untrained.
  void poison() override {}

  void reset() override {
    trainer_->reset();
    if (job_.scope == Scope::resident) trainer_->upload();
  }

  Work work() const override {
    const Progress progress = trainer_->progress();
    const auto triples = static_cast<double>(progress.triples);
    Work work = work_of(job_.problem, progress.triples);
    work.traffic = traffic(progress, static_cast<double>(work.bytes));
    work.counters.insert({{"triples", triples},
                          {"error", error_},
                          {"update_share", static_cast<double>(progress.updates) / triples},
                          {"drop_threshold", trainer_->drop_threshold()}});
    if (job_.options.method == Method::tuned) {
      work.counters.insert({{"rows", progress.rows}, {"batch", job_.options.relaxation}});
    } else if (job_.options.backend == Backend::cuda) {
      work.counters["constant_share"] = static_cast<double>(progress.in_constant_memory) / triples;
    }
    return work;
  }

 protected:
  /// A run that may end with this step brings its model to the host, unless it is resident.
  void train(std::size_t triples, bool may_be_last) {
    trainer_->train(triples);
    if (may_be_last && job_.scope != Scope::resident) trainer_->model();
  }

  /// Returns the held-out loss, and notes the error.
  double evaluate() {
    const std::vector<float> leads = job_.problem.held_out.learnt_leads(trainer_->model());
    error_ = error_of(leads);
    return loss_of(leads, job_.options.margin);
  }

  Job job_;
  std::unique_ptr<Trainer> trainer_;
  double error_ = 1;

 private:
  Traffic traffic(Progress progress, double vector_bytes) const {
    const Options& options = job_.options;
    const bool is_tuned = options.method == Method::tuned;
    const auto rows = static_cast<double>(progress.rows);
    if (options.backend != Backend::cuda) return {.host_read = is_tuned ? rows * entry_bytes : vector_bytes};
    if (!is_tuned) return {.to_device = vector_bytes * (1 - options.drop)};
    return {.device_cache_read = rows * static_cast<double>(options.dimensions) * (options.cuda.half ? 2 : 4)};
  }
};

class FixedRun final : public Run {
 public:
  FixedRun(const Job& job, const Reference& reference) : Run(job), reference_(reference) {}

  void step() override { train(reference_.triples, true); }

  Check check() override {
    evaluate();
    const Options& options = job_.options;
    const bool is_exact = options.method == Method::tuned ? !options.cuda.half
                                                          : options.method == Method::paper && options.relaxation == 1;
    return reference_.judge(job_.problem, trainer_->model(), is_exact, trainer_->progress().updates);
  }

 private:
  const Reference& reference_;
};

class RunToTarget final : public Run {
 public:
  RunToTarget(const Job& job, double target) : Run(job), target_(target) {}

  bool trains() const override { return true; }
  void step() override { train(epoch_triples, epochs_held_ + 1 == epochs_to_hold); }

  void reset() override {
    Run::reset();
    epochs_held_ = 0;
    epochs_ = 0;
  }

  Check check() override {
    if (!std::isfinite(evaluate())) return Check::gave_up("diverged");
    epochs_held_ = error_ <= target_ ? epochs_held_ + 1 : 0;
    if (epochs_held_ == epochs_to_hold) return Check::done(error_);
    if (++epochs_ < job_.most_epochs) return Check::more(error_);
    return {Check::State::gave_up, fmt::format("did not reach its target in {} epochs", epochs_), error_};
  }

 private:
  double target_;
  std::size_t epochs_held_ = 0;
  std::size_t epochs_ = 0;
};

}  // namespace

Reference::Reference(const Problem& problem, Options options, std::size_t length)
    : triples(length), margin(options.margin) {
  options.backend = Backend::seq;
  options.method = Method::paper;
  const auto trainer = make_trainer(problem.corpus.documents, problem.corpus.links.kept, options);
  model.copy_from(trainer->model());
  start_norm = distance(model, Model(model.words(), model.dimensions()));
  first_loss = held_out_loss(problem, model, margin);
  trainer->train(triples);
  moved = distance(model, trainer->model());
  model.copy_from(trainer->model());
  last_loss = held_out_loss(problem, model, margin);
  updates = trainer->progress().updates;
}

Check Reference::judge(const Problem& problem, const Model& trained, bool is_exact,
                       std::uint64_t trained_updates) const {
  // Sooner or later rounding tips a triple over the margin, and from then on the two runs part ways.
  const bool must_match = is_exact && triples <= epoch_triples;
  const double more_updates = static_cast<double>(trained_updates) - static_cast<double>(updates);
  if (must_match && std::abs(more_updates) > 1 + most_tipped_share * static_cast<double>(triples))
    return Check::wrong(fmt::format("{} triples updated the model, and {} the reference's", trained_updates, updates));
  if (must_match && trained_updates == updates) {
    const double off = distance(trained, model);
    if (off <= tolerance * moved + rounding * start_norm) return Check::done();
    return Check::wrong(fmt::format("the model is off by {:.3g} of the way that the reference went", off / moved));
  }
  if (!(last_loss < first_loss))
    return Check::wrong("at this rate and length the reference learns nothing to compare with");
  const double loss = held_out_loss(problem, trained, margin);
  if (first_loss - loss >= least_share_of_gain * (first_loss - last_loss)) return Check::done();
  return Check::wrong(fmt::format("the held-out loss went from {:.5f} to {:.5f}, and the reference's to {:.5f}",
                                  first_loss, loss, last_loss));
}

Work work_of(const Problem& problem, std::uint64_t triples) {
  return {.bytes = static_cast<std::uint64_t>(static_cast<double>(triples) * problem.entries_a_triple * entry_bytes),
          .items = triples,
          .counters = {{"cosine_error", problem.cosine_error},
                       {"visited_share", problem.visited_share},
                       {"overlap_share", problem.overlap_share}}};
}

std::unique_ptr<Instance> make_fixed_run(const Job& job, const Reference& reference) {
  return std::make_unique<FixedRun>(job, reference);
}

std::unique_ptr<Instance> make_run_to_target(const Job& job, double target) {
  return std::make_unique<RunToTarget>(job, target);
}

}  // namespace breakeven::ssi
