#include "harness/measure/plugin/instance.hpp"
#include "impls/recode/bench/instance.hpp"
#include "impls/recode/bench/peers/library_gather.hpp"

namespace breakeven::recode {
namespace {

class ColumnOnGpu : public ResidentJobInstance<Job> {
 public:
  ColumnOnGpu(const Job& job, StreamHandle stream)
      : ResidentJobInstance(job, stream),
        source_(job.source.at(device_.upload(job.source.words, job.source.word_count()))),
        output_(job.output.at(device_.allocate<std::uint32_t>(job.output.word_count()))) {}

  void poison() override {
    recode::poison(job_.output, job_.expected);
    device_.copy(output_.words, job_.output.words, output_.word_count());
  }

  Check check() override {
    device_.copy(job_.output.words, output_.words, output_.word_count());
    return judge(job_.expected.at(job_.output.words), job_.expected);
  }

 protected:
  Source source_;
  Destination output_;
};

class ResidentInstance final : public ColumnOnGpu {
 public:
  ResidentInstance(const Case& c, const Job& job, StreamHandle stream)
      : ColumnOnGpu(job, stream), engine_(make_device_engine(options_of(c))) {
    engine_->set_map(job.map);
  }

  void step() override { engine_->enqueue(source_, output_, stream_); }

  Check check() override {
    engine_->wait(stream_);
    return ColumnOnGpu::check();
  }

  Work work() const override { return with_working_bytes(job_.work, *engine_); }

 private:
  std::unique_ptr<DeviceEngine> engine_;
};

class LibraryInstance final : public ColumnOnGpu {
 public:
  LibraryInstance(const Case& c, const Job& job, StreamHandle stream)
      : ColumnOnGpu(job, stream),
        enqueue_(c.variant->name == "cub" ? enqueue_cub_transform : enqueue_thrust_gather),
        map_(device_.upload(job.map.data(), job.map.size())) {}

  void step() override { enqueue_(map_, source_, output_, stream_); }

 private:
  decltype(&enqueue_thrust_gather) enqueue_;
  const std::uint32_t* map_;
};

}  // namespace

std::unique_ptr<Instance> make_resident_instance(const Case& c, const Job& job, StreamHandle stream) {
  if (c.variant->kind == Variant::Kind::peer) return std::make_unique<LibraryInstance>(c, job, stream);
  return std::make_unique<ResidentInstance>(c, job, stream);
}

}  // namespace breakeven::recode
