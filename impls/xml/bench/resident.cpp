#include "harness/measure/plugin/instance.hpp"
#include "impls/xml/bench/instance.hpp"

namespace breakeven::xml {
namespace {

class ResidentInstance final : public ResidentJobInstance<Job> {
 public:
  ResidentInstance(const Case& c, const Job& job, StreamHandle stream)
      : ResidentJobInstance(job, stream),
        parser_(make_device_parser(options_of(c))),
        text_(device_.upload(job.text.data(), job.text.size()), job.text.size()) {}

  void poison() override {
    device_.poison(tree_.elements.data(), tree_.elements.size());
    device_.poison(tree_.attributes.data(), tree_.attributes.size());
  }

  void step() override { tree_ = parser_->parse(text_, stream_); }
  Check check() override { return judge(download(tree_, stream_), *job_.reference); }

 private:
  std::unique_ptr<DeviceParser> parser_;
  std::span<const char> text_;
  DeviceTree tree_;
};

}  // namespace

std::unique_ptr<Instance> make_resident_instance(const Case& c, const Job& job, StreamHandle stream) {
  return std::make_unique<ResidentInstance>(c, job, stream);
}

}  // namespace breakeven::xml
