#include "harness/measure/timing/google_benchmark.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "harness/measure/timing/runner.hpp"
#include "harness/measure/timing/stops.hpp"
#include "harness/os/files.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven {
namespace {

/// Google Benchmark calls a benchmark many times over, so the last input and its runners are kept between calls.
class Adapter {
 public:
  explicit Adapter(Context context) : context_(std::move(context)) {}

  void run(benchmark::State& state, const Case& c) {
    const std::string id = c.id();
    Runner* runner = nullptr;
    guard(id, [&] { runner = &verified_runner(c); });

    std::vector<double> samples;
    benchmark::IterationCount left = state.max_iterations;
    // The loop runs to its end even after a failure: version 1.7 aborts if repetitions differ in their iterations.
    while (state.KeepRunning()) {
      const bool last = --left == 0;
      if (samples.empty()) guard(id, [&] { samples = timed(*runner, last); });
      if (samples.empty()) continue;
      state.SetIterationTime(samples.back());
      samples.pop_back();
    }
    if (failures_.contains(id)) return state.SkipWithError(failures_.at(id).c_str());

    // Every row gets the same counters, as the CSV reporter demands.
    const Work work = runner->work();
    state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(work.bytes));
    state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(work.items));
  }

  std::size_t failures() const { return failures_.size(); }
  const std::string& input_error() const { return input_error_; }

 private:
  /// No exception may pass through the library.
  void guard(const std::string& id, const std::function<void()>& work) {
    if (failures_.contains(id)) return;
    try {
      work();
    } catch (const std::exception& error) {
      failures_[id] = error.what();
    }
  }

  static void require_done(const Check& check) {
    if (check.state == Check::State::done) return;
    throw std::runtime_error((check.state == Check::State::wrong ? "wrong: " : "") + check.note);
  }

  static std::vector<double> timed(Runner& runner, bool checked) {
    const Turn turn = runner.repeat_without_stop(checked);
    if (turn.check) require_done(*turn.check);
    return turn.seconds;
  }

  void load(const Case& c) {
    input_id_.clear();
    input_.reset();
    context_.scratch = scratch_.emplace().path();
    try {
      input_ = c.workload->load(c, context_);
    } catch (const InputError& error) {
      input_error_ = error.what();
      throw;
    }
    input_id_ = c.input_id();
  }

  Runner& verified_runner(const Case& c) {
    if (runner_ && runner_id_ == c.id()) return *runner_;
    runner_.reset();
    if (input_id_ != c.input_id()) load(c);
    auto runner = make_runner(c, *input_, context_, default_policy(Scale::paper));
    require_done(runner->verify());
    runner_id_ = c.id();
    return *(runner_ = std::move(runner));
  }

  Context context_;
  std::optional<ScratchFolder> scratch_;
  std::string input_id_;
  std::unique_ptr<Input> input_;
  std::string runner_id_;
  std::unique_ptr<Runner> runner_;
  std::map<std::string, std::string> failures_;
  std::string input_error_;
};

}  // namespace

std::size_t run_as_google_benchmarks(const std::vector<Case>& cases, const Context& context, const Names& flags) {
  Names arguments{"breakeven"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  int count = static_cast<int>(pointers.size());
  // Google Benchmark answers a bad value by printing its help, and would then exit 0.
  benchmark::Initialize(&count, pointers.data(), [] {
    benchmark::PrintDefaultHelp();
    throw InputError("a --benchmark_* flag has a value that Google Benchmark does not take");
  });
  if (count > 1) throw InputError(fmt::format("neither breakeven nor Google Benchmark knows '{}'", pointers[1]));

  count_stops();
  Adapter adapter(context);
  for (const Case& c : cases) {
    benchmark::RegisterBenchmark(c.id().c_str(), [&](benchmark::State& state) { adapter.run(state, c); })
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  }
  const std::size_t matched = cases.empty() ? 0 : benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  if (!adapter.input_error().empty()) throw InputError(adapter.input_error());
  if (matched == 0 && !cases.empty()) throw InputError("--benchmark_filter matches no case");
  return adapter.failures();
}

}  // namespace breakeven
