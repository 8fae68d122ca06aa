#include "impls/ssi/bench/instance.hpp"
#include "tests/impls/ssi/properties.hpp"
#include "tests/support.hpp"

namespace breakeven::ssi {
namespace {

constexpr Options small{.dimensions = 16, .relaxation = 1};

struct Fault {
  /// The first update from this triple on is left out of the model, and is not counted.
  std::uint64_t drops_from = UINT64_MAX;
  /// From this triple on, it does nothing.
  std::uint64_t stops_at = UINT64_MAX;
};

/// Passes a true trainer's steps on to its own model, but for the fault.
class FaultyTrainer final : public Trainer {
 public:
  FaultyTrainer(const Documents& documents, std::span<const Link> links, const Options& options, Fault fault)
      : Trainer(documents, links, options), inner_(make_trainer(documents, links, options)), fault_(fault) {}

 private:
  void run(const Documents& /*documents*/, std::uint64_t first, std::size_t count) override {
    if (first == 0) inner_->reset();
    const std::uint64_t end = std::clamp(fault_.stops_at, first, first + count);
    if (fault_.drops_from >= first && fault_.drops_from < end) {
      follow(fault_.drops_from - first);
      for (const auto before = inner_->progress().updates; inner_->progress().updates == before;) inner_->train(1);
    }
    if (end > first) follow(end - inner_->progress().triples);
  }

  void follow(std::size_t triples) {
    Model before;
    before.copy_from(inner_->model());
    const std::uint64_t updates = inner_->progress().updates;
    inner_->train(triples);
    progress_.updates += inner_->progress().updates - updates;
    for (std::size_t i = 0; i < (model_.words() + 1) * model_.stride(); ++i)
      model_.row(0)[i] += inner_->model().row(0)[i] - before.row(0)[i];
  }

  std::unique_ptr<Trainer> inner_;
  Fault fault_;
};

struct Checked : Linked {
  Problem problem{{std::move(documents), links}, 1};
  Reference first_epoch{problem, small, epoch_triples};

  Job job_with(Fault fault, const Options& options = small) const {
    return {problem,
            problem.corpus.documents,
            options,
            Scope::resident,
            50,
            10,
            epoch_triples,
            [fault](const Documents& corpus, std::span<const Link> known, const Options& given) {
              return std::make_unique<FaultyTrainer>(corpus, known, given, fault);
            }};
  }
};

Check::State outcome_of(const std::unique_ptr<Instance>& run) {
  run->reset();
  while (true) {
    run->step();
    if (const Check::State state = run->check().state; state != Check::State::more) return state;
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(ssi_check)

BOOST_FIXTURE_TEST_CASE(planted_faults_come_out_wrong_in_every_kind_of_run, Checked) {
  Reference three_epochs(problem, small, 3 * epoch_triples);
  const auto outcomes = [&](Fault fault) {
    return std::array{outcome_of(make_fixed_run(job_with(fault), first_epoch, nullptr)),
                      outcome_of(make_fixed_run(job_with(fault), three_epochs, &first_epoch)),
                      outcome_of(make_run_to_target(job_with(fault), 1, first_epoch))};
  };
  using enum Check::State;
  BOOST_TEST((outcomes({}) == std::array{done, done, done}));
  BOOST_TEST((outcomes({.drops_from = 5000}) == std::array{wrong, wrong, wrong}));
  BOOST_TEST((outcomes({.stops_at = 9900}) == std::array{wrong, wrong, wrong}));
  BOOST_TEST((outcomes({.stops_at = epoch_triples}) == std::array{done, wrong, wrong}));
}

BOOST_FIXTURE_TEST_CASE(a_variant_that_races_is_held_to_its_number_of_updates, Checked) {
  Options racing = small;
  racing.backend = Backend::omp;
  racing.method = Method::paper_relaxed;
  racing.threads = 2;
  BOOST_TEST((outcome_of(make_fixed_run(job_with({}, racing), first_epoch, nullptr)) == Check::State::done));
  const Job stopping = job_with({.stops_at = 7000}, racing);
  BOOST_TEST((outcome_of(make_fixed_run(stopping, first_epoch, nullptr)) == Check::State::wrong));
  BOOST_TEST((outcome_of(make_run_to_target(stopping, 1, first_epoch)) == Check::State::wrong));
}

BOOST_FIXTURE_TEST_CASE(only_an_exact_variant_is_held_to_the_rate, Checked) {
  const auto trained_at = [&](float rate) {
    Options options = small;
    options.rate = rate;
    auto trainer = make_trainer(problem.corpus.documents, links.kept, options);
    trainer->train();
    return trainer;
  };
  const auto near = trained_at(0.0201F);
  BOOST_TEST((first_epoch.judge_exactly(near->model(), near->progress().updates).state == Check::State::wrong));
  BOOST_TEST((first_epoch.judge_loosely(near->model(), near->progress().updates).state == Check::State::done));
  BOOST_TEST((first_epoch.judge_loosely(trained_at(0.002F)->model(), std::nullopt).state == Check::State::wrong));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::ssi
