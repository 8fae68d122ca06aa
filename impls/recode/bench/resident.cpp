#include "harness/measure/plugin/instance.hpp"
#include "impls/recode/bench/instance.hpp"

namespace breakeven::recode {
namespace {

class ResidentInstance final : public ResidentJobInstance<Job> {
 public:
  ResidentInstance(const Case& c, const Job& job, StreamHandle stream)
      : ResidentJobInstance(job, stream),
        engine_(make_device_engine(options_of(c))),
        source_(job.source.at(device_.upload(job.source.words, job.source.word_count()))),
        output_(job.output.at(device_.allocate<std::uint32_t>(job.output.word_count()))) {
    engine_->set_map(job.map);
  }

  void poison() override {
    recode::poison(job_.output, job_.expected);
    device_.copy(output_.words, job_.output.words, output_.word_count());
  }

  void step() override { engine_->enqueue(source_, output_, stream_); }

  Check check() override {
    engine_->wait(stream_);
    device_.copy(job_.output.words, output_.words, output_.word_count());
    return judge(job_.expected.at(job_.output.words), job_.expected);
  }

  Work work() const override { return with_working_bytes(job_.work, *engine_); }

 private:
  std::unique_ptr<DeviceEngine> engine_;
  Source source_;
  Destination output_;
};

}  // namespace

std::unique_ptr<Instance> make_resident_instance(const Case& c, const Job& job, StreamHandle stream) {
  return std::make_unique<ResidentInstance>(c, job, stream);
}

}  // namespace breakeven::recode
