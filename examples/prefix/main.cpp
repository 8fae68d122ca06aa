// A workload of one's own: prefix sums, with one backend and a checker.
#include <numeric>

#include "harness/cli/main.hpp"
#include "harness/runtime/hash.hpp"
#include "harness/runtime/random.hpp"

using namespace breakeven;
using Words = std::vector<std::uint64_t>;

class Scan final : public Instance {
 public:
  Scan(const Words& input, const Words& expected) : input_(input), expected_(expected), output_(input.size()) {}

  void poison() override { std::transform(expected_.begin(), expected_.end(), output_.begin(), std::bit_not()); }
  void step() override { std::inclusive_scan(input_.begin(), input_.end(), output_.begin()); }

  Check check() override {
    const auto wrong = std::mismatch(output_.begin(), output_.end(), expected_.begin()).first;
    return wrong == output_.end() ? Check::done() : Check::wrong("position " + std::to_string(wrong - output_.begin()));
  }

  Work work() const override {
    const double bytes = 8.0 * static_cast<double>(input_.size());
    return {.bytes = 8 * input_.size(), .items = input_.size(), .traffic = {.host_read = bytes, .host_write = bytes}};
  }

 private:
  const Words& input_;
  const Words& expected_;
  Words output_;
};

class Numbers final : public Input {
 public:
  Numbers(std::size_t count, CounterRandom random) {
    for (std::uint64_t i = 0, sum = 0; i < count; ++i) expected_.push_back(sum += input_.emplace_back(random(i)));
  }

  std::string checksum() const override { return parallel_checksum(std::as_bytes(std::span(input_))); }
  std::unique_ptr<Instance> prepare(const Case&, StreamHandle) override {
    return std::make_unique<Scan>(input_, expected_);
  }

 private:
  Words input_;
  Words expected_;
};

class PrefixSums final : public Workload {
 public:
  PrefixSums()
      : Workload({.name = "prefix",
                  .title = "Prefix sums",
                  .items = "numbers",
                  .axes = {{"size", "the input's size", Axis::Kind::bytes, {"16MiB"}, Axis::Role::input, 8}},
                  .variants = {{Backend::seq, "tuned", Variant::Kind::tuned, "std::inclusive_scan", {Scope::resident}}},
                  .datasets = {{.name = "generated", .help = "random words", .generated = true}}}) {}

  Estimate estimate(const Case& c, const Context&) const override {
    const double size = c.number("size");
    return {.input_bytes = 2 * size, .host_bytes = size, .load_seconds = size / 1e9, .repetition_seconds = size / 5e9};
  }

  std::unique_ptr<Input> load(const Case& c, const Context& context) const override {
    return std::make_unique<Numbers>(c.count("size") / 8, CounterRandom(context.seed));
  }
};

int main(int argc, char** argv) {
  Workloads workloads;
  workloads.push_back(std::make_unique<PrefixSums>());
  return run_main(argc, argv, workloads);
}
