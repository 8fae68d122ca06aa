#include "harness/measure/plugin/instance.hpp"
#include "impls/segment/bench/instance.hpp"

namespace breakeven::segment {
namespace {

class ResidentInstance final : public ResidentJobInstance<Job> {
 public:
  ResidentInstance(const Job& job, StreamHandle stream)
      : ResidentJobInstance(job, stream),
        engine_(make_device_engine(*job.dictionary, job.options)),
        text_(device_.upload(job.texts.bytes.data(), job.texts.bytes.size()), job.texts.bytes.size()) {}

  void poison() override {
    device_.poison(boundaries_.bits, boundaries_.bit_words);
    device_.poison(boundaries_.matches, boundaries_.match_count);
    device_.poison(tally_.counts, plane_size + job_.dictionary->size());
    device_.poison(tally_.strays, tally_.stray_count);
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

 private:
  std::unique_ptr<DeviceEngine> engine_;
  std::span<const char> text_;
  DeviceBoundaries boundaries_;
  DeviceTally tally_;
};

}  // namespace

std::unique_ptr<Instance> make_resident_instance(const Case& /*c*/, const Job& job, StreamHandle stream) {
  return std::make_unique<ResidentInstance>(job, stream);
}

}  // namespace breakeven::segment
