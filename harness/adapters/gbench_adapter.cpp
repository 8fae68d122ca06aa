#include <fmt/format.h>

#include <cmath>
#include <set>

#include "harness/adapters/adapter.hpp"
#include "harness/adapters/timed_command.hpp"
#include "harness/runtime/error.hpp"
#include "harness/tool/notes.hpp"

namespace breakeven {
namespace {

// Short processes keep the two sides close in time, and many of them average out each one's luck.
constexpr double seconds_a_repetition = 0.02;
constexpr std::size_t repetitions_a_process = 3;
constexpr double most_iterations = 1e9;

/// An extended regular expression that matches nothing else.
std::string exact_filter(const std::string& name) {
  std::string pattern;
  for (const char c : name) {
    if (contains(std::string_view(R"(.[\()*+?{|^$)"), c)) pattern += '\\';
    pattern += c;
  }
  return fmt::format("--benchmark_filter=^{}$", pattern);
}

class GbenchAdapter final : public Adapter {
 public:
  explicit GbenchAdapter(AdapterOptions options) : options_(std::move(options)) {
    // The help is all that tells the library's version. Since 1.8 it takes a count, and wants a unit on a time.
    for (const std::size_t side : {0, 1}) {
      const std::string help = output_of(side, {"--help"}).first;
      takes_count_[side] = help.find("<integer>x") != std::string::npos;
    }
  }

  Names jobs(std::size_t side) override {
    const auto [listing, failure] = output_of(side, {"--benchmark_list_tests=true"});
    Names names;
    std::set<std::string> seen{""};
    for (const std::string& line : split(listing, '\n')) {
      if (seen.insert(line).second) names.push_back(line);
    }
    const std::string name = join(options_.commands[side], " ");
    if (!failure.empty()) throw InputError(fmt::format("'{}' cannot list its benchmarks: {}", name, failure));
    if (names.empty() && side == 0)
      throw InputError(
          fmt::format("'{}' lists no benchmark: it is no Google Benchmark, or its filter matches none", name));
    if (side == 0 && !both_take_count())
      tell({"Google Benchmark before 1.8 cannot be given a number of iterations, so each process chooses its own"});
    return names;
  }

  /// The slower side sets the count, so that a gross slowdown takes no longer to measure.
  void warm_up(const Job& job) override {
    double slowest = 0;
    for (const std::size_t side : {0, 1}) {
      if (job[side].empty()) return;
      for (const StoredCase& c : measure(job, side, 1).cases) {
        if (c.is_timed()) slowest = std::max(slowest, typical_seconds({c.processes}));
      }
    }
    if (slowest > 0 && both_take_count())
      iterations_[job] = std::min(most_iterations, std::ceil(seconds_a_repetition / slowest));
  }

  JobOutcome run(const Job& job, std::size_t side) override {
    return measure(job, side, options_.repetitions > 0 ? options_.repetitions : repetitions_a_process);
  }

 private:
  bool both_take_count() const { return takes_count_[0] && takes_count_[1]; }

  std::string min_time(const Job& job, std::size_t side) const {
    if (iterations_.contains(job)) return fmt::format("{:.0f}x", iterations_.at(job));
    return fmt::format("{}{}", seconds_a_repetition, takes_count_[side] ? "s" : "");
  }

  /// What the side prints with these further flags, and why it failed, if it did.
  std::pair<std::string, std::string> output_of(std::size_t side, const Names& flags) const {
    Process::Launch launch{.command = options_.commands[side],
                           .log = scratch_.path() / "log",
                           .output = scratch_.path() / "output",
                           .folder = options_.folders[side]};
    std::ranges::copy(flags, std::back_inserter(launch.command));
    const std::string failure = time_command(launch, options_.timeout).failure;
    return {read_file(launch.output), failure};
  }

  JobOutcome measure(const Job& job, std::size_t side, std::size_t repetitions) const {
    const std::filesystem::path file = scratch_.path() / "results.json";
    Names command = options_.commands[side];
    const auto add_unless_given = [&](const std::string& flag, const std::string& value) {
      if (std::ranges::none_of(command, [&](const std::string& word) { return word.starts_with(flag); }))
        command.push_back(flag + value);
    };
    add_unless_given("--benchmark_min_time=", min_time(job, side));
    add_unless_given("--benchmark_repetitions=", std::to_string(repetitions));
    command.insert(command.end(),
                   {exact_filter(job[side]), "--benchmark_out_format=json", "--benchmark_out=" + file.string()});
    return run_for_results(command, options_.folders[side], file, options_.timeout);
  }

  AdapterOptions options_;
  ScratchFolder scratch_;
  BothSides<bool> takes_count_{};
  std::map<Job, double> iterations_;
};

}  // namespace

std::unique_ptr<Adapter> make_gbench_adapter(const AdapterOptions& options) {
  return std::make_unique<GbenchAdapter>(options);
}

}  // namespace breakeven
