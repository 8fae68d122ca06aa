#include "harness/measure/clock.hpp"
#include "harness/runtime/cuda.hpp"

namespace breakeven {
namespace {

/// One for all cases of a process, since they take turns.
std::shared_ptr<DeviceBuffer> flush_buffer() {
  static std::weak_ptr<DeviceBuffer> shared;
  auto buffer = shared.lock();
  if (!buffer) {
    buffer = std::make_shared<DeviceBuffer>(2 * static_cast<std::size_t>(device_attribute(cudaDevAttrL2CacheSize)));
    shared = buffer;
  }
  return buffer;
}

class DeviceClock final : public Clock {
 public:
  double time(const std::function<void()>& work) override {
    // The flush also keeps the GPU busy while the host enqueues, so that the events do not time the host.
    check_cuda(cudaMemsetAsync(flush_->data(), 0, flush_->size(), stream()), "flushing L2");
    start_.record(stream());
    work();
    stop_.record(stream());
    return stop_.seconds_since(start_);
  }

  StreamHandle stream() const override { return stream_.get(); }

 private:
  std::shared_ptr<DeviceBuffer> flush_ = flush_buffer();
  Stream stream_;
  Event start_;
  Event stop_;
};

}  // namespace

std::unique_ptr<Clock> make_device_clock() { return std::make_unique<DeviceClock>(); }

}  // namespace breakeven
