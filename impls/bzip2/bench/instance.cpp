#include "impls/bzip2/bench/instance.hpp"

#include <cstring>

#include "harness/measure/plugin/instance.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/bzip2/bench/libbz2.hpp"

namespace breakeven::bzip2 {
namespace {

class HostInstance final : public JobInstance<Job> {
 public:
  HostInstance(const Case& c, const Job& job)
      : JobInstance(job), engine_(c.variant->name == "libbz2" ? nullptr : make_engine(options_of(c))) {}

  void poison() override {
    parallel_for(job_.output.size(), std::size_t{4} << 20,
                 [this](std::size_t first, std::size_t size) { std::memset(&job_.output[first], 0xff, size); });
  }

  void step() override {
    size_ = engine_ ? engine_->decompress(job_.file, job_.output) : libbz2::Streams(job_.file).read(job_.output);
  }

  Check check() override { return judge(job_.output.first(size_), *job_.data); }

 private:
  std::unique_ptr<Engine> engine_;
  std::size_t size_ = 0;
};

}  // namespace

Options options_of(const Case& c) {
  return {.backend = c.backend(), .threads = c.threads(), .batch_blocks = c.count("batch")};
}

std::unique_ptr<Instance> make_host_instance(const Case& c, const Job& job) {
  return std::make_unique<HostInstance>(c, job);
}

}  // namespace breakeven::bzip2
