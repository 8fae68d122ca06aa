// The five workloads, with the case $PLANTED_CASE made slower by the share $PLANTED_SHARE of its own time.
#include "harness/cli/main.hpp"

#include <ctime>

#include "calibration/device_stretch.hpp"
#include "harness/runtime/system.hpp"
#include "impls/plugins.hpp"

namespace {

using namespace breakeven;

/// Waiting on this clock is like work: time that goes to another process does not count toward it.
double thread_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

class StretchedInstance final : public Instance {
 public:
  StretchedInstance(std::unique_ptr<Instance> real, StreamHandle stream, double share)
      : real_(std::move(real)), stream_(stream), share_(share) {}

  void step() override {
    if (stream_ != nullptr) {
      stretch_on_device(stream_, share_, [this] { real_->step(); });
      return;
    }
    const double start = thread_seconds();
    real_->step();
    const double until = start + (1 + share_) * (thread_seconds() - start);
    while (thread_seconds() < until) continue;
  }

  void poison() override { real_->poison(); }
  void reset() override { real_->reset(); }
  Check check() override { return real_->check(); }
  Work work() const override { return real_->work(); }
  bool trains() const override { return real_->trains(); }

 private:
  std::unique_ptr<Instance> real_;
  StreamHandle stream_;
  double share_;
};

class PlantedInput final : public Input {
 public:
  explicit PlantedInput(std::unique_ptr<Input> real) : real_(std::move(real)) {}

  std::string checksum() const override { return real_->checksum(); }

  /// Every case is wrapped, so that the wrapping itself is no difference between the sides.
  std::unique_ptr<Instance> prepare(const Case& c, StreamHandle stream) override {
    const double share = environment("PLANTED_CASE") == c.id() ? std::stod(environment("PLANTED_SHARE").value()) : 0;
    return std::make_unique<StretchedInstance>(real_->prepare(c, stream), stream, share);
  }

 private:
  std::unique_ptr<Input> real_;
};

/// The harness adds the common axes to a description, and this one has them already.
Description without_common_axes(Description description) {
  description.axes.resize(description.axes.size() - common_axes().size());
  return description;
}

class PlantedWorkload final : public Workload {
 public:
  explicit PlantedWorkload(std::unique_ptr<Workload> real)
      : Workload(without_common_axes(real->description())), real_(std::move(real)) {}

  Estimate estimate(const Case& c, const Context& context) const override { return real_->estimate(c, context); }
  std::string obstacle(const Case& c) const override { return real_->obstacle(c); }

  std::unique_ptr<Input> load(const Case& c, const Context& context) const override {
    return std::make_unique<PlantedInput>(real_->load(c, context));
  }

 private:
  std::unique_ptr<Workload> real_;
};

}  // namespace

int main(int argc, char** argv) {
  Workloads workloads;
  for (const auto make :
       {recode::make_workload, tfidf::make_workload, ssi::make_workload, segment::make_workload, xml::make_workload}) {
    workloads.push_back(std::make_unique<PlantedWorkload>(make()));
  }
  return run_main(argc, argv, workloads);
}
