#include "impls/ssi/workload_run.hpp"

#include <fmt/format.h>

#include <cmath>

namespace breakeven::ssi {
namespace {

// How far a run of fixed length may end from the reference's model, as a share of that model's change.
constexpr double tolerance = 1e-3;
constexpr double relaxed_tolerance = 0.5;
// Failing that, a relaxed run must lower the held-out loss by this share of the reference's gain, if that is no mere
// noise.
constexpr double least_share_of_gain = 0.5;
constexpr double least_gain = 0.02;
// At a very low rate, rounding matters more. This is a share of the model's norm.
constexpr double rounding = 1e-6;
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
    const auto row_bytes = static_cast<double>(options.dimensions * sizeof(float));
    Traffic traffic{.device_cache_read = rows * row_bytes / (options.cuda.half ? 2 : 1)};
    if (job_.scope == Scope::resident) return traffic;
    traffic.to_device = static_cast<double>(job_.documents.entries()) * entry_bytes +
                        static_cast<double>(job_.documents.terms()) * row_bytes;
    return traffic;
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

  Work work() const override {
    Work work = Run::work();
    // The first epochs update far more often than the rest.
    if (work.items < epochs_to_hold * epoch_triples) work.counters.erase("update_share");
    return work;
  }

  Check check() override {
    if (!std::isfinite(evaluate())) return Check::gave_up("diverged");
    epochs_held_ = error_ <= target_ ? epochs_held_ + 1 : 0;
    if (epochs_held_ == epochs_to_hold) return Check::done(error_);
    if (++epochs_ < job_.most_epochs) return Check::more(error_);
    return {Check::State::gave_up, fmt::format("did not reach its target by epoch {}", epochs_), error_};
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
  if (!std::isfinite(moved + last_loss)) return Check::gave_up("the reference diverged");
  // Sooner or later rounding tips a triple over the margin, and from then on the two runs part ways.
  const bool must_match = is_exact && triples <= epoch_triples && trained_updates == updates;
  const double off = distance(trained, model);
  if (off <= (must_match ? tolerance : relaxed_tolerance) * moved + rounding * start_norm) return Check::done();

  const double gain = first_loss - last_loss;
  if (must_match && gain > 0)
    return Check::wrong(fmt::format("the model is off by {:.3g} of the reference's change", off / moved));
  const double loss = held_out_loss(problem, trained, margin);
  if (gain > 0 && first_loss - loss >= least_share_of_gain * gain) return Check::done();
  if (gain < least_gain)
    return Check::gave_up("at this rate and length the reference learns too little to check against");
  return Check::wrong(fmt::format("the held-out loss went from {:.5f} to {:.5f}, and the reference's to {:.5f}",
                                  first_loss, loss, last_loss));
}

Work work_of(const Problem& problem, std::uint64_t triples) {
  return {.bytes = static_cast<std::uint64_t>(static_cast<double>(triples) * problem.entries_a_triple * entry_bytes),
          .items = triples,
          .counters = {{"cosine_error", problem.cosine_error},
                       {"visited_share", problem.visited_share},
                       {"overlap_share", problem.overlap_share}},
          .input_size = static_cast<double>(problem.corpus.documents.documents())};
}

std::unique_ptr<Instance> make_fixed_run(const Job& job, const Reference& reference) {
  return std::make_unique<FixedRun>(job, reference);
}

std::unique_ptr<Instance> make_run_to_target(const Job& job, double target) {
  return std::make_unique<RunToTarget>(job, target);
}

}  // namespace breakeven::ssi
