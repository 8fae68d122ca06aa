#include "impls/ssi/bench/instance.hpp"

#include <fmt/format.h>

#include <cmath>

namespace breakeven::ssi {
namespace {

constexpr double entry_bytes = sizeof(std::uint32_t) + sizeof(float);

class Run : public Instance {
 public:
  explicit Run(const Job& job)
      : job_(job), trainer_(job.make_trainer(job.documents, job.problem.corpus.links.kept, job.options)) {}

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
  FixedRun(const Job& job, Reference& whole, Reference* first_epoch) : Run(job), whole_(whole) {
    if (first_epoch == nullptr) return;
    // A longer run parts ways with the reference too often to be matched, so its first epoch is run once by itself.
    trainer_->train(epoch_triples);
    first_epoch_ = first_epoch->judge_exactly(trainer_->model(), trainer_->progress().updates);
  }

  void step() override { train(whole_.triples(), true); }

  Check check() override {
    evaluate();
    if (first_epoch_.state == Check::State::wrong) return first_epoch_;
    const std::uint64_t updates = trainer_->progress().updates;
    return is_exact(job_.options) && whole_.triples() <= epoch_triples
               ? whole_.judge_exactly(trainer_->model(), updates)
               : whole_.judge_loosely(trainer_->model(), updates);
  }

 private:
  Reference& whole_;
  Check first_epoch_ = Check::done();
};

class RunToTarget final : public Run {
 public:
  RunToTarget(const Job& job, double target, Reference& first_epoch)
      : Run(job), target_(target), first_epoch_(first_epoch) {}

  bool trains() const override { return true; }
  void step() override { train(epoch_triples, epochs_held_ + 1 == epochs_to_hold); }

  void reset() override {
    Run::reset();
    epochs_held_ = 0;
    last_loss_ = -1;
  }

  Work work() const override {
    Work work = Run::work();
    // The first epochs update far more often than the rest.
    if (work.items < epochs_to_hold * epoch_triples) work.counters.erase("update_share");
    return work;
  }

  Check check() override {
    const double loss = evaluate();
    if (!std::isfinite(loss)) return Check::gave_up("diverged");
    const std::uint64_t epochs = trainer_->progress().triples / epoch_triples;
    if (epochs <= 1) {
      Check first = judge_first_epoch();
      if (first.state == Check::State::wrong) return first;
    }
    if (loss == std::exchange(last_loss_, loss) && has_triples_to_learn())
      return Check::wrong(fmt::format("its model stood still in epoch {}, with triples left to learn", epochs));
    epochs_held_ = error_ <= target_ ? epochs_held_ + 1 : 0;
    if (epochs_held_ == epochs_to_hold) return Check::done(error_);
    if (epochs < job_.most_epochs) return Check::more(error_);
    return {Check::State::gave_up, fmt::format("did not reach its target by epoch {}", epochs), error_};
  }

 private:
  /// A variant that races may be far from the reference and still reach the target, which is then its proof.
  Check judge_first_epoch() {
    const std::uint64_t updates = trainer_->progress().updates;
    return is_exact(job_.options) ? first_epoch_.judge_exactly(trainer_->model(), updates)
                                  : first_epoch_.judge_updates(trainer_->model(), updates);
  }

  /// Returns true if so many training triples lack the margin that an epoch must have met one.
  bool has_triples_to_learn() {
    constexpr double telling_share = 0.01;
    const auto& [documents, links] = job_.problem.corpus;
    const std::vector<float> leads =
        HeldOutTriples(documents, links.kept, job_.options.seed).learnt_leads(trainer_->model());
    const auto lacking = std::ranges::count_if(leads, [&](float lead) { return lead < job_.options.margin; });
    return static_cast<double>(lacking) > telling_share * static_cast<double>(leads.size());
  }

  double target_;
  Reference& first_epoch_;
  double last_loss_ = -1;
  std::size_t epochs_held_ = 0;
};

}  // namespace

bool is_exact(const Options& options) {
  return options.method == Method::tuned ? !options.cuda.half
                                         : options.method == Method::paper && options.relaxation == 1;
}

Work work_of(const Problem& problem, std::uint64_t triples) {
  return {.bytes = static_cast<std::uint64_t>(static_cast<double>(triples) * problem.entries_a_triple * entry_bytes),
          .items = triples,
          .counters = {{"cosine_error", problem.cosine_error},
                       {"visited_share", problem.visited_share},
                       {"overlap_share", problem.overlap_share}},
          .input_size = static_cast<double>(problem.corpus.documents.documents())};
}

std::unique_ptr<Instance> make_fixed_run(const Job& job, Reference& whole, Reference* first_epoch) {
  return std::make_unique<FixedRun>(job, whole, first_epoch);
}

std::unique_ptr<Instance> make_run_to_target(const Job& job, double target, Reference& first_epoch) {
  return std::make_unique<RunToTarget>(job, target, first_epoch);
}

}  // namespace breakeven::ssi
