#include "harness/measure/plugin/instance.hpp"
#include "impls/bzip2/bench/instance.hpp"

namespace breakeven::bzip2 {
namespace {

class ResidentInstance final : public ResidentJobInstance<Job> {
 public:
  ResidentInstance(const Case& c, const Job& job, StreamHandle stream)
      : ResidentJobInstance(job, stream),
        engine_(make_engine(options_of(c))),
        file_(device_.upload(job.file.data(), job.file.size()), job.file.size()),
        text_(device_.allocate<char>(job.output.size()), job.output.size()) {}

  void poison() override { device_.poison(text_.data(), text_.size()); }
  void step() override { size_ = engine_->decompress(file_, text_, stream_); }

  Check check() override {
    device_.copy(job_.output.data(), text_.data(), size_);
    return judge(job_.output.first(size_), *job_.data);
  }

 private:
  std::unique_ptr<Engine> engine_;
  std::span<const std::byte> file_;
  std::span<char> text_;
  std::size_t size_ = 0;
};

}  // namespace

std::unique_ptr<Instance> make_resident_instance(const Case& c, const Job& job, StreamHandle stream) {
  return std::make_unique<ResidentInstance>(c, job, stream);
}

}  // namespace breakeven::bzip2
