#include <fmt/format.h>
#include <sys/resource.h>

#include <fstream>

#include "harness/adapters/adapter.hpp"
#include "harness/adapters/timed_command.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/quantity.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

/// It streams them, since this program's own peak memory would hide any smaller one of the commands.
std::optional<std::size_t> first_line_that_differs(const fs::path& one, const fs::path& other) {
  std::ifstream one_file(one, std::ios::binary);
  std::ifstream other_file(other, std::ios::binary);
  std::size_t line = 1;
  const auto agree = [&](char a, char b) {
    line += a == b && a == '\n' ? 1 : 0;
    return a == b;
  };
  using Bytes = std::istreambuf_iterator<char>;
  if (std::equal(Bytes(one_file), Bytes(), Bytes(other_file), Bytes(), agree)) return std::nullopt;
  return line;
}

std::string describe_peak(double bytes) {
  rusage own{};
  getrusage(RUSAGE_SELF, &own);
  return (bytes > 1024.0 * static_cast<double>(own.ru_maxrss) ? "" : "at most ") + format_bytes(bytes);
}

class CommandAdapter final : public Adapter {
 public:
  explicit CommandAdapter(AdapterOptions options) : options_(std::move(options)) {}

  Names jobs(std::size_t /*side*/) override { return {"command"}; }

  /// The base runs twice, so that an output that changes by itself is not laid at the new side's door.
  void warm_up(const Job& job) override {
    has_expected_ = run_once(0, expected_).failure.empty() && !options_.ignores_output;
    if (has_expected_) run(job, 0);
    run_once(1, output_);
  }

  JobOutcome run(const Job& job, std::size_t side) override {
    StoredCase c{.id = job[side], .status = Status::ok, .processes = {{}}};
    for (std::size_t i = 0; i < std::max<std::size_t>(1, options_.repetitions); ++i) {
      const TimedCommand run = run_once(side, output_);
      if (!run.failure.empty()) return {.failure = run.failure};
      if (const auto line = has_expected_ ? first_line_that_differs(expected_, output_) : std::nullopt) {
        if (side == 1)
          return {{{c.id, Status::wrong, fmt::format("its output differs from the base's in line {}", *line)}}};
        throw InputError(fmt::format(
            "line {} of the base's output changes from run to run; give --ignore-output, or --prepare a fresh start",
            *line));
      }
      c.processes.front().push_back(run.seconds);
      peak_bytes_[side] = std::max(peak_bytes_[side], run.peak_bytes);
    }
    c.peak_memory = describe_peak(peak_bytes_[side]);
    return {{c}};
  }

 private:
  TimedCommand run_once(std::size_t side, const fs::path& output) const {
    const fs::path log = scratch_.path() / "log";
    if (!options_.prepare.empty()) {
      const std::string failure =
          time_command({.command = options_.prepare, .log = log, .folder = options_.folders[side]}, options_.timeout)
              .failure;
      if (!failure.empty()) throw InputError("--prepare: " + failure);
    }
    // Cutting the last output short would be on this run's clock.
    for (const fs::path& file : {log, output}) fs::remove(file);
    const fs::path target = options_.ignores_output ? "/dev/null" : output;
    return time_command(
        {.command = options_.commands[side], .log = log, .output = target, .folder = options_.folders[side]},
        options_.timeout);
  }

  AdapterOptions options_;
  ScratchFolder scratch_;
  fs::path expected_ = scratch_.path() / "expected";
  fs::path output_ = scratch_.path() / "output";
  bool has_expected_ = false;
  BothSides<double> peak_bytes_{};
};

}  // namespace

std::unique_ptr<Adapter> make_command_adapter(const AdapterOptions& options) {
  return std::make_unique<CommandAdapter>(options);
}

}  // namespace breakeven
