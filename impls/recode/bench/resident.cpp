#include "harness/runtime/cuda.hpp"
#include "impls/recode/bench/instance.hpp"

namespace breakeven::recode {
namespace {

class ResidentInstance final : public Instance {
 public:
  ResidentInstance(const Case& c, const Job& job, Work work, cudaStream_t stream)
      : job_(job),
        work_(std::move(work)),
        stream_(stream),
        engine_(make_device_engine(options_of(c))),
        source_(job.source.bytes().size()),
        output_(job.output.bytes().size()) {
    engine_->set_map(job.map);
    copy(source_.data(), job.source.words, source_.size());
  }

  void poison() override {
    job_.poison();
    copy(output_.data(), job_.output.words, output_.size());
  }

  void step() override { engine_->enqueue(job_.source.at(source_.data()), job_.output.at(output_.data()), stream_); }

  Check check() override {
    engine_->wait(stream_);
    copy(job_.output.words, output_.data(), output_.size());
    return job_.check();
  }

  Work work() const override { return with_working_bytes(work_, *engine_); }

 private:
  void copy(void* to, const void* from, std::size_t bytes) const {
    copy_async(to, from, bytes, stream_);
    synchronize(stream_);
  }

  Job job_;
  Work work_;
  cudaStream_t stream_;
  std::unique_ptr<DeviceEngine> engine_;
  DeviceBuffer source_;
  DeviceBuffer output_;
};

}  // namespace

std::unique_ptr<Instance> make_resident_instance(const Case& c, const Job& job, const Work& work, StreamHandle stream) {
  return std::make_unique<ResidentInstance>(c, job, work, stream);
}

}  // namespace breakeven::recode
