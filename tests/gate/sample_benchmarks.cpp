// A Google Benchmark binary that knows nothing of breakeven. Its times are set and not measured, so that the tests do
// not depend on the machine. Its first argument says what the benchmark "changing" does; each run is logged to $RUNS.
#include <benchmark/benchmark.h>

#include <cstdlib>
#include <fstream>
#include <string>

namespace {

void take(benchmark::State& state, double seconds) {
  while (state.KeepRunning()) state.SetIterationTime(seconds);
}

void add(const char* name, void (*function)(benchmark::State&), benchmark::TimeUnit unit = benchmark::kNanosecond) {
  benchmark::RegisterBenchmark(name, function)->UseManualTime()->Unit(unit);
}

std::string fate;

void changing(benchmark::State& state) {
  if (fate == "errs") state.SkipWithError("no input");
  if (fate == "crashes") std::abort();
  if (fate == "leaves") std::exit(0);
  state.counters["zero"] = 0;  // its coefficient of variation is NaN
  take(state, fate == "slower" ? 0.0012 : 0.001);
}

}  // namespace

int main(int argc, char** argv) {
  if (const char* runs = std::getenv("RUNS")) {
    std::ofstream log(runs, std::ios::app);
    for (int i = 1; i < argc; ++i) log << argv[i] << (i + 1 < argc ? ' ' : '\n');
  }
  benchmark::Initialize(&argc, argv);
  fate = argc > 1 ? argv[1] : "";
  if (fate != "vanishes") add("changing", changing, benchmark::kMillisecond);
  add(R"(odd<a[2], (b*)>+{"NaN\|$^?}.)", [](benchmark::State& state) { take(state, 0.002); }, benchmark::kMicrosecond);
  add(
      "twice", [](benchmark::State& state) { take(state, 0.003); }, benchmark::kSecond);
  add("twice", [](benchmark::State& state) { take(state, 0.004); });
  benchmark::RegisterBenchmark("family",
                               [](benchmark::State& state) {
                                 take(state, 0.001 * static_cast<double>(state.range(0)));
                                 state.SetComplexityN(state.range(0));
                               })
      ->UseManualTime()
      ->Arg(5)
      ->Arg(50)
      ->Complexity();
  benchmark::RunSpecifiedBenchmarks();
}
