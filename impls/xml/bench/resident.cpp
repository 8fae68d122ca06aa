#include "harness/measure/device_poison.hpp"
#include "harness/runtime/device_array.hpp"
#include "impls/xml/bench/instance.hpp"

namespace breakeven::xml {
namespace {

class ResidentInstance final : public Instance {
 public:
  ResidentInstance(const Options& options, Job job, cudaStream_t stream)
      : job_(std::move(job)), stream_(stream), parser_(make_device_parser(options)) {
    text_.assign(job_.text.data(), job_.text.size(), stream);
    synchronize(stream);
  }

  void poison() override {
    poison_on_device(tree_.elements.data(), tree_.elements.size(), stream_);
    poison_on_device(tree_.attributes.data(), tree_.attributes.size(), stream_);
    synchronize(stream_);
  }

  void step() override { tree_ = parser_->parse({text_.data(), job_.text.size()}, stream_); }
  Check check() override { return judge(download(tree_, stream_), *job_.reference); }
  Work work() const override { return job_.work; }

 private:
  Job job_;
  cudaStream_t stream_;
  std::unique_ptr<DeviceParser> parser_;
  DeviceArray<char> text_;
  DeviceTree tree_;
};

}  // namespace

std::unique_ptr<Instance> make_resident_instance(const Case& c, const Job& job, StreamHandle stream) {
  return std::make_unique<ResidentInstance>(options_of(c), job, stream);
}

}  // namespace breakeven::xml
