#include "impls/ssi/bench/instance.hpp"

#include <fmt/format.h>

#include <cmath>

#include "impls/ssi/bench/footprint.hpp"
#include "impls/ssi/core/backends.hpp"

namespace breakeven::ssi {
namespace {

constexpr double entry_bytes = sizeof(std::uint32_t) + sizeof(float);
// The first epochs update far more often than the rest, so a shorter run reports no share of updates.
constexpr std::size_t telling_epochs = 10;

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
    const TripleSampler sampler = training_sampler(job_.documents, job_.problem.corpus.links.kept, job_.options.seed);
    work.traffic = traffic(footprint_of(job_.documents, sampler, 0, progress.triples));
    const Locality locality = locality_of(job_.documents, sampler);
    work.counters.insert({{"triples", triples},
                          {"visited_share", locality.visited_share},
                          {"overlap_share", locality.overlap_share},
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
  /// With `fetches`, it then brings the model to the host, unless it is resident.
  void train(std::size_t triples, bool fetches) {
    trainer_->train(triples);
    if (fetches && job_.scope != Scope::resident) trainer_->model();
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
  /// Each document that the run meets must be read once, and each row of U that it meets read and written once. A
  /// cache could spare it the rest. The starting model comes from the seed, so it need not cross the bus.
  Traffic traffic(Footprint met) const {
    const double documents = static_cast<double>(met.entries) * entry_bytes;
    const auto model = static_cast<double>(met.words * job_.options.dimensions * sizeof(float));
    if (job_.options.backend != Backend::cuda) return {.host_read = documents + model, .host_write = model};
    Traffic traffic{.device_read = documents + model, .device_write = model};
    if (job_.scope == Scope::resident) return traffic;
    traffic.to_device = documents;
    traffic.from_device = model;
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
      : Run(job), target_(target), first_epoch_(first_epoch) {
    if (job.timed_triples == epoch_triples) return;
    Options options = job.options;
    options.backend = Backend::omp;
    options.threads = 0;
    stand_in_ = make_trainer(job.documents, job.problem.corpus.links.kept, options);
  }

  bool trains() const override { return true; }

  /// A run needs its model on the host once. Its last epoch is known only afterwards, so the first that may be it pays.
  void step() override {
    const bool may_be_last = epochs_held_ + 1 == job_.hold;
    train(job_.timed_triples, may_be_last && !std::exchange(has_fetched_, true));
  }

  void reset() override {
    Run::reset();
    epochs_held_ = 0;
    has_fetched_ = false;
    last_loss_ = -1;
  }

  Work work() const override {
    Work work = Run::work();
    if (work.items < telling_epochs * epoch_triples) work.counters.erase("update_share");
    if (!stand_in_) return work;
    work.input_share = static_cast<double>(job_.timed_triples) / epoch_triples;
    work.items = work.items / epoch_triples * job_.timed_triples;
    work.bytes = work_of(job_.problem, work.items).bytes;
    work.traffic = {};
    work.counters.erase("constant_share");
    return work;
  }

  Check check() override {
    if (stand_in_) finish_epoch();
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
    if (epochs_held_ == job_.hold) return reached(job_.problem, target_, error_);
    if (epochs < job_.most_epochs) return Check::more(error_);
    return {Check::State::gave_up, fmt::format("did not reach its target by epoch {}", epochs), error_};
  }

 private:
  /// The baselines all compute one model, so the fastest of them can do most of a slow one's training, off the clock.
  /// A part of every epoch is timed, and not the first epochs, because those update far more often than the rest.
  void finish_epoch() {
    stand_in_->continue_from(*trainer_);
    stand_in_->train(epoch_triples - job_.timed_triples);
    trainer_->continue_from(*stand_in_);
    trainer_->upload();
  }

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
  std::unique_ptr<Trainer> stand_in_;
  double last_loss_ = -1;
  std::size_t epochs_held_ = 0;
  bool has_fetched_ = false;
};

}  // namespace

bool is_exact(const Options& options) {
  if (options.method == Method::tuned) return options.backend != Backend::cuda || !options.cuda.half;
  return options.method == Method::paper && (options.relaxation == 1 || options.cuda.atomics);
}

Check reached(const Problem& problem, double target, double error) {
  return {Check::State::done,
          fmt::format("to an error of {:.3g}%, where the cosine has {:.3g}%", 100 * target, 100 * problem.cosine_error),
          error};
}

Work work_of(const Problem& problem, std::uint64_t triples) {
  return {.bytes = static_cast<std::uint64_t>(static_cast<double>(triples) * problem.entries_a_triple * entry_bytes),
          .items = triples,
          .counters = {{"cosine_error", problem.cosine_error}},
          .input_size = static_cast<double>(problem.corpus.documents.documents())};
}

std::unique_ptr<Instance> make_fixed_run(const Job& job, Reference& whole, Reference* first_epoch) {
  return std::make_unique<FixedRun>(job, whole, first_epoch);
}

std::unique_ptr<Instance> make_run_to_target(const Job& job, double target, Reference& first_epoch) {
  return std::make_unique<RunToTarget>(job, target, first_epoch);
}

}  // namespace breakeven::ssi
