// A workload that doubles numbers, and fails in the way that its `fault` axis asks for.
// For the gate, FAULTY_SLOWER adds seconds to the case tagged "a", and FAULTY_FAULT replaces its fault.
#include "harness/cli/main.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "harness/os/files.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/phase.hpp"
#include "harness/runtime/system.hpp"
#include "tests/harness/faulty/device_fault.hpp"

namespace {

using namespace breakeven;
using Numbers = std::vector<int>;

const PhaseLabel doubling{"faulty", "doubling"};

void sleep_for(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

void misbehave(const std::string& fault) {
  if (fault == "crash") {
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(SIGSEGV, SIG_DFL);
    std::raise(SIGSEGV);
  }
  if (fault == "hang") sleep_for(1000);
  if (fault == "throw") throw std::runtime_error("=planted, in \"/home/someone/secret/file.txt\"\n<b>second line</b>");
  if (fault == "memory") throw std::bad_alloc();
  if (fault == "device") plant_device_fault();
}

Check check_doubles(std::span<const int> output, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) {
    if (i >= output.size() || output[i] != static_cast<int>(2 * i)) return Check::wrong("element " + std::to_string(i));
  }
  return Check::done();
}

Work work_on(std::size_t size) {
  return {.bytes = 4 * size, .items = size, .traffic = {4.0 * static_cast<double>(size)}};
}

class Doubler final : public Instance {
 public:
  Doubler(Case c, Numbers& output) : case_(std::move(c)), fault_(case_.word("fault")), output_(output) {
    if (case_.word("tag") != "a") return;
    fault_ = environment("FAULTY_FAULT").value_or(fault_);
    slower_ = std::stod(environment("FAULTY_SLOWER").value_or("0"));
  }

  void poison() override { std::fill(output_.begin(), output_.end(), -1); }

  void step() override {
    const Phase phase(doubling);
    if (const auto log = environment("FAULTY_LOG")) std::ofstream(*log, std::ios::app) << case_.word("tag") << '\n';
    if (const auto log = environment("FAULTY_PROCESS_LOG"))
      std::ofstream(*log, std::ios::app) << getppid() << ' ' << getpid() << '\n';
    ++runs_;
    sleep_for(case_.number("delay") + slower_);
    // Well into the timed repetitions, so that the cases beside it have samples to lose.
    if (runs_ == 3) misbehave(fault_);
    const bool omits_last = fault_ == "unwritten" || (fault_ == "stale" && runs_ > 1);
    for (std::size_t i = 0; i < output_.size() - (omits_last ? 1 : 0); ++i) output_[i] = static_cast<int>(2 * i);
    if (fault_ == "element" || (fault_ == "late" && runs_ > 20)) ++output_[7];
  }

  Check check() override { return check_doubles(output_, output_.size()); }
  Work work() const override { return work_on(output_.size()); }

 private:
  Case case_;
  std::string fault_;
  Numbers& output_;
  double slower_ = 0;
  int runs_ = 0;
};

/// Its error is 1 / epochs, and its target 0.2.
class Trainer final : public Instance {
 public:
  explicit Trainer(const Case& c) : fault_(c.word("fault")) {}

  bool trains() const override { return true; }
  void poison() override {}
  void reset() override { epochs_ = 0; }

  void step() override {
    sleep_for(0.002);
    ++epochs_;
  }

  Check check() override {
    if (fault_ == "diverge" && epochs_ == 3) return Check::gave_up("diverged");
    if (fault_ == "element" && epochs_ == 4) return Check::wrong("epoch 4");
    const double error = fault_ == "stall" ? 1 : 1.0 / static_cast<double>(epochs_);
    return error <= 0.2 ? Check::done(error) : Check::more(error);
  }

  Work work() const override { return {.bytes = 4, .items = 100 * epochs_}; }

 private:
  std::string fault_;
  std::size_t epochs_ = 0;
};

class FaultyInput final : public Input {
 public:
  explicit FaultyInput(std::size_t size) : output_(size) {}

  std::string checksum() const override { return environment("FAULTY_CHECKSUM").value_or("0"); }

  std::unique_ptr<Instance> prepare(const Case& c, StreamHandle /*stream*/) override {
    if (c.variant->name == "trainer") return std::make_unique<Trainer>(c);
    return std::make_unique<Doubler>(c, output_);
  }

  Work write_files(const Case& /*c*/, const std::filesystem::path& /*folder*/) override {
    return work_on(output_.size());
  }

  Check check_file(const Case& /*c*/, const std::filesystem::path& output) override {
    return check_doubles(MappedFile(output).as<int>(), output_.size());
  }

 private:
  Numbers output_;
};

Description describe() {
  using enum Axis::Kind;
  const Names settings{"fault", "delay", "tag"};
  const std::vector<Scope> scopes{Scope::end_to_end};
  return {
      .name = "faulty",
      .title = "Planted faults",
      .items = "numbers",
      .axes = {{"size", "numbers to double", count, {"100"}, Axis::Role::input, 8},
               {"load", "how loading fails", word, {"none"}, Axis::Role::input, 0, 0, {"none", "crash", "hang", "bad"}},
               {.name = "fault",
                .help = "how a run fails",
                .kind = word,
                .defaults = {"none"},
                .words = {"none", "element", "unwritten", "stale", "late", "crash", "hang", "throw", "memory", "device",
                          "stall", "diverge"}},
               {"delay", "seconds that a run sleeps", real, {"0"}},
               {"tag", "tells equal cases apart", text, {""}}},
      .variants = {{Backend::seq, "plain", Variant::Kind::tuned, "", scopes, settings},
                   {Backend::cuda, "plain", Variant::Kind::tuned, "", scopes, settings},
                   {Backend::seq, "trainer", Variant::Kind::tuned, "", scopes, settings},
                   python_peer({Backend::seq, "script", Variant::Kind::peer, "", scopes, settings},
                               "tests/harness/faulty/peer.py", {"array"}),
                   python_peer({Backend::seq, "training-script", Variant::Kind::peer, "", scopes, settings},
                               "tests/harness/faulty/peer.py", {"array"}),
                   python_peer({Backend::seq, "absent", Variant::Kind::peer, "", scopes}, "", {"no_such_module"})},
      .datasets = {{.name = "generated", .generated = true}}};
}

class FaultyWorkload final : public Workload {
 public:
  FaultyWorkload() : Workload(describe()) {}

  Estimate estimate(const Case& c, const Context& /*context*/) const override {
    return {.input_bytes = 4 * c.number("size"), .load_seconds = 0.2, .repetition_seconds = c.number("delay")};
  }

  std::unique_ptr<Input> load(const Case& c, const Context& /*context*/) const override {
    if (c.word("load") == "bad") throw InputError("numbers.txt:3: planted");
    misbehave(c.word("load"));
    return std::make_unique<FaultyInput>(c.count("size"));
  }
};

}  // namespace

int main(int argc, char** argv) {
  Workloads workloads;
  workloads.push_back(std::make_unique<FaultyWorkload>());
  return run_main(argc, argv, workloads);
}
