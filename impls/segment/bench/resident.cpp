#include "harness/measure/device_poison.hpp"
#include "harness/runtime/device_array.hpp"
#include "impls/segment/bench/instance.hpp"

namespace breakeven::segment {
namespace {

class ResidentInstance final : public Instance {
 public:
  ResidentInstance(Job job, cudaStream_t stream) : job_(std::move(job)), stream_(stream) {
    engine_ = make_device_engine(*job_.dictionary, job_.options);
    const std::string_view host = job_.texts.bytes;
    text_ = {copy_.assign(host.data(), host.size(), stream), host.size()};
    synchronize(stream);
  }

  void poison() override {
    poison_on_device(boundaries_.bits, boundaries_.bit_words, stream_);
    poison_on_device(boundaries_.matches, boundaries_.match_count, stream_);
    poison_on_device(tally_.counts, plane_size + job_.dictionary->size(), stream_);
    poison_on_device(tally_.strays, tally_.stray_count, stream_);
    synchronize(stream_);
  }

  void step() override {
    if (job_.counts) {
      tally_ = engine_->count_on_device(text_, stream_);
    } else {
      boundaries_ = engine_->segment_on_device(text_, stream_);
    }
  }

  Check check() override {
    return job_.counts ? job_.reference->judge(engine_->download(tally_, job_.texts.bytes, stream_))
                       : job_.reference->judge(engine_->download(boundaries_, stream_));
  }

  Work work() const override { return job_.work; }

 private:
  Job job_;
  cudaStream_t stream_;
  std::unique_ptr<DeviceEngine> engine_;
  DeviceArray<char> copy_;
  std::span<const char> text_;
  DeviceBoundaries boundaries_;
  DeviceTally tally_;
};

}  // namespace

std::unique_ptr<Instance> make_resident_instance(const Job& job, StreamHandle stream) {
  return std::make_unique<ResidentInstance>(job, stream);
}

}  // namespace breakeven::segment
