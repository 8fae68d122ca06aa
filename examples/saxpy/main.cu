// A workload of one's own with a CUDA kernel: a * x + y, on one core and on the GPU.
#include <cmath>

#include "harness/cli/main.hpp"
#include "harness/measure/ceilings.hpp"
#include "harness/runtime/device_array.hpp"
#include "harness/runtime/hash.hpp"
#include "harness/runtime/host_buffer.hpp"
#include "harness/runtime/kernel.cuh"
#include "harness/runtime/random.hpp"

using namespace breakeven;

constexpr float factor = 3;

const PhaseLabel upload("saxpy", "upload");
const PhaseLabel compute("saxpy", "compute");
const PhaseLabel download("saxpy", "download");

__global__ void saxpy(const float* x, const float* y, float* sums, std::size_t count) {
  if (const std::size_t i = thread_index(); i < count) sums[i] = factor * x[i] + y[i];
}

/// The input is x and then y, in one array. They hold small whole numbers, so that every sum is exact.
struct Vectors {
  std::vector<float> input;
  std::vector<float> expected;
};

/// What both backends share: the host's buffers, and the check.
class HostSaxpy : public Instance {
 public:
  HostSaxpy(const Case& c, const Vectors& vectors)
      : case_(c),
        expected_(vectors.expected),
        count_(expected_.size()),
        input_(copy_of(std::as_bytes(std::span(vectors.input)))),
        output_(count_ * sizeof(float)) {}

  void poison() override { std::ranges::fill(output_.as<float>(), NAN); }

  void step() override {
    const std::span<const float> input = input_.as<float>();
    const std::span<float> sums = output_.as<float>();
    for (std::size_t i = 0; i < count_; ++i) sums[i] = factor * input[i] + input[count_ + i];
  }

  Check check() override {
    const auto wrong = std::ranges::mismatch(expected_, output_.as<float>()).in1;
    return wrong == expected_.end() ? Check::done()
                                    : Check::wrong("position " + std::to_string(wrong - expected_.begin()));
  }

  Work work() const override {
    const auto bytes = static_cast<double>(input_.size());
    return {.bytes = input_.size(), .items = count_, .traffic = one_pass_traffic(case_, bytes, bytes / 2)};
  }

 protected:
  Case case_;
  const std::vector<float>& expected_;
  std::size_t count_;
  HostBuffer input_;
  HostBuffer output_;
};

class GpuSaxpy final : public HostSaxpy {
 public:
  /// The harness gives a resident case its stream. Any other case uses one of its own.
  GpuSaxpy(const Case& c, const Vectors& vectors, StreamHandle given)
      : HostSaxpy(c, vectors), is_resident_(c.scope == Scope::resident), stream_(is_resident_ ? given : own_.get()) {
    if (!c.is_pageable()) {
      input_.pin();
      output_.pin();
    }
    device_output_.reserve(count_);
    send();
    synchronize(stream_);
  }

  void poison() override {
    HostSaxpy::poison();
    device_output_.fill(count_, 0xff, stream_);
    synchronize(stream_);
  }

  void step() override {
    if (!is_resident_) device_phase(upload, stream_, 0, [&] { send(); });
    device_phase(compute, stream_, 0, [&] {
      const float* x = device_input_.data();
      launch("saxpy", saxpy, threads_for(count_), stream_, x, x + count_, device_output_.data(), count_);
    });
    if (is_resident_) return;
    device_phase(download, stream_, 0, [&] { fetch(); });
    synchronize(stream_);
  }

  Check check() override {
    if (is_resident_) fetch();
    synchronize(stream_);
    return HostSaxpy::check();
  }

 private:
  void send() { device_input_.assign(input_.as<float>().data(), 2 * count_, stream_); }
  void fetch() { copy_async(output_.data(), device_output_.data(), output_.size(), stream_); }

  bool is_resident_;
  Stream own_;
  cudaStream_t stream_;
  DeviceArray<float> device_input_;
  DeviceArray<float> device_output_;
};

class SaxpyInput final : public Input {
 public:
  SaxpyInput(std::size_t count, CounterRandom random) {
    for (std::size_t i = 0; i < 2 * count; ++i) vectors_.input.push_back(static_cast<float>(random(i) % 1000));
    for (std::size_t i = 0; i < count; ++i)
      vectors_.expected.push_back(std::fma(factor, vectors_.input[i], vectors_.input[count + i]));
  }

  std::string checksum() const override { return parallel_checksum(std::as_bytes(std::span(vectors_.input))); }

  std::unique_ptr<Instance> prepare(const Case& c, StreamHandle stream) override {
    if (c.backend() == Backend::cuda) return std::make_unique<GpuSaxpy>(c, vectors_, stream);
    return std::make_unique<HostSaxpy>(c, vectors_);
  }

 private:
  Vectors vectors_;
};

class Saxpy final : public Workload {
 public:
  Saxpy() : Workload(describe()) {}

  Estimate estimate(const Case& c, const Context&) const override {
    const double size = c.number("size");
    return {.input_bytes = 1.5 * size,
            .host_bytes = 1.5 * size,
            .device_bytes = c.backend() == Backend::cuda ? 1.7 * size : 0,
            .load_seconds = size / 5e8,
            .repetition_seconds = size / 5e9};
  }

  std::unique_ptr<Input> load(const Case& c, const Context& context) const override {
    return std::make_unique<SaxpyInput>(c.count("size") / (2 * sizeof(float)), CounterRandom(context.seed));
  }

 private:
  static Description describe() {
    const std::vector<Scope> scopes{Scope::resident, Scope::end_to_end};
    return {.name = "saxpy",
            .title = "A scaled sum of two vectors",
            .items = "sums",
            .axes = {{"size", "both vectors together", Axis::Kind::bytes, {"16MiB"}, Axis::Role::input, 8}},
            .variants = {{Backend::seq, "tuned", Variant::Kind::tuned, "a plain loop", scopes},
                         {Backend::cuda, "tuned", Variant::Kind::tuned, "a thread for each sum", scopes}},
            .datasets = {{.name = "generated", .help = "random whole numbers", .generated = true}},
            .phases = names_of({&upload, &compute, &download})};
  }
};

int main(int argc, char** argv) {
  Workloads workloads;
  workloads.push_back(std::make_unique<Saxpy>());
  return run_main(argc, argv, workloads);
}
