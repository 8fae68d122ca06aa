#include "harness/measure/timing/runner.hpp"

#include <fmt/format.h>

#include "harness/measure/timing/clock.hpp"
#include "harness/measure/timing/disturbance.hpp"
#include "harness/measure/timing/outside.hpp"
#include "harness/measure/timing/stops.hpp"
#include "harness/measure/timing/tool_runner.hpp"
#include "harness/runtime/gpu.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/runtime/system.hpp"
#include "harness/stats/median.hpp"

namespace breakeven {
namespace {

// A repetition shorter than this would mostly time the waking of threads after another case's turn.
constexpr double brief_seconds = 2e-3;
// Short phases are noisy, and cheap to time again.
constexpr double phase_budget = 0.03;
constexpr std::size_t phase_rounds_in_all = 9;

// Some engines try out their choices in the first runs. A long run is its own warm-up.
constexpr std::size_t most_warm_ups = 3;
constexpr double warm_enough_seconds = 0.2;

class HostClock final : public Clock {
 public:
  explicit HostClock(bool uses_gpu) : uses_gpu_(uses_gpu) {}

  void settle() override {
    if (uses_gpu_) gpu::synchronize();
  }

  double time(const std::function<void()>& work) override {
    settle();
    const double start = now_seconds();
    work();
    // Whatever a step leaves running on the GPU is on the clock too.
    if (uses_gpu_) gpu::synchronize();
    return now_seconds() - start;
  }

 private:
  bool uses_gpu_;
};

std::unique_ptr<Clock> clock_for(const Case& c) {
  const bool uses_gpu = c.backend() == Backend::cuda;
  return uses_gpu && c.scope == Scope::resident ? make_device_clock() : std::make_unique<HostClock>(uses_gpu);
}

class InstanceRunner final : public Runner {
 public:
  InstanceRunner(const Case& c, Input& input, const Policy& policy)
      : case_(c),
        clock_(clock_for(c)),
        instance_(input.prepare(c, clock_->stream())),
        training_budget_(policy.training_budget),
        most_phase_rounds_(phase_rounds_in_all / policy.processes) {}

  Check verify() override {
    start(true);
    verified_seconds_ = step();
    const Check check = instance_->check();
    // A training run is checked all along, so its first step is warm-up enough.
    return instance_->trains() && check.state != Check::State::wrong ? Check::done() : final_answer(check);
  }

  double verified_seconds() const override { return verified_seconds_; }

  Turn repeat(bool checked) override {
    if (instance_->trains()) {
      start(true);
      return train(watched_step());
    }
    const Sample sample = last_seconds_ < brief_seconds ? warm_step(checked) : plain_step(checked);
    Turn turn{.seconds = {sample.seconds}, .lost_seconds = {sample.lost_seconds}};
    if (checked) turn.check = final_answer(instance_->check());
    return turn;
  }

  double run_once() override {
    if (instance_->trains()) return Runner::run_once();
    start(false);
    return step();
  }

  Profile profile(Recorder recorder, bool verifies) override {
    Capture capture(case_.workload->description().name, case_.backend() == Backend::cuda, recorder);
    for (std::size_t run = 0; run == 0 || (run < most_warm_ups && last_seconds_ < warm_enough_seconds); ++run) {
      start(false);
      step();
    }
    start(verifies);
    clock_->settle();
    capture.start();
    instance_->step();
    Profile profile{Check::done(), {capture.stop()}};
    if (verifies)
      profile.check =
          instance_->trains() ? train({.seconds = last_seconds_}).check.value() : final_answer(instance_->check());
    return profile;
  }

  std::vector<PhaseTime> phases() override {
    std::vector<PhaseTime> phases;
    if (case_.variant->kind == Variant::Kind::peer) return phases;  // a peer's library marks no phases
    std::map<std::pair<std::string, std::string>, std::vector<double>> seconds;
    const double deadline = now_seconds() + phase_budget;
    for (std::size_t round = 0; round == 0 || (round < most_phase_rounds_ && now_seconds() < deadline); ++round) {
      start(false);
      PhaseRecorder recorder;
      step();
      phases = recorder.totals();
      for (const PhaseTime& phase : phases) seconds[{phase.phase, phase.clock}].push_back(phase.seconds);
    }
    for (PhaseTime& phase : phases) phase.seconds = median_of(seconds[{phase.phase, phase.clock}]);
    return phases;
  }

  Work work() const override { return instance_->work(); }

 private:
  void start(bool poisoned) {
    if (poisoned) instance_->poison();
    instance_->reset();
  }

  double step() {
    return last_seconds_ = clock_->time([this] { instance_->step(); });
  }

  Sample step_under(const DisturbanceMeter& meter) {
    const double seconds = step();
    return {.seconds = seconds, .lost_seconds = std::min(seconds, meter.lost_seconds())};
  }

  Sample watched_step() { return step_under(DisturbanceMeter(case_)); }

  Sample plain_step(bool poisoned) {
    start(poisoned);
    return watched_step();
  }

  /// The meter starts before the untimed run, so that its reading cools no cache and lets no thread fall asleep.
  Sample warm_step(bool poisoned) {
    const DisturbanceMeter meter(case_);
    start(false);
    step();
    start(poisoned);
    return step_under(meter);
  }

  static Check final_answer(const Check& check) {
    if (check.state == Check::State::more)
      throw std::logic_error("only an instance that trains may ask for more steps");
    return check;
  }

  /// Continues a training run whose first step gave `latest`.
  Turn train(Sample latest) {
    Turn turn;
    double seconds = 0;
    double lost_seconds = 0;
    for (;; latest = watched_step()) {
      seconds += latest.seconds;
      lost_seconds += latest.lost_seconds;
      turn.check = instance_->check();
      if (turn.check->quality) turn.quality.emplace_back(seconds, *turn.check->quality);
      if (turn.check->state != Check::State::more || seconds >= training_budget_) break;
    }
    if (turn.check->state == Check::State::more) {
      turn.check = Check::gave_up(
          fmt::format("did not reach its target within its budget of {}", format_seconds(training_budget_)));
    }
    turn.seconds = {seconds};
    turn.lost_seconds = {lost_seconds};
    return turn;
  }

  Case case_;
  std::unique_ptr<Clock> clock_;
  std::unique_ptr<Instance> instance_;
  double training_budget_;
  std::size_t most_phase_rounds_;
  double verified_seconds_ = 0;
  double last_seconds_ = 0;
};

}  // namespace

Turn Runner::repeat_without_stop(bool checked) {
  for (;;) {
    const unsigned stops = stops_so_far();
    Turn turn = repeat(checked);
    if (stops_so_far() == stops || (turn.check && turn.check->state == Check::State::wrong)) return turn;
  }
}

std::unique_ptr<Runner> make_runner(const Case& c, Input& input, const Context& context, const Policy& policy) {
  if (c.scope == Scope::command) return make_tool_runner(c, input, context);
  if (c.runs_outside()) return make_outside_runner(c, input, context, policy);
  return std::make_unique<InstanceRunner>(c, input, policy);
}

}  // namespace breakeven
