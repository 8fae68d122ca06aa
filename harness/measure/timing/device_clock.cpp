#include "harness/measure/timing/clock.hpp"
#include "harness/runtime/cuda.hpp"
#include "harness/runtime/gpu.hpp"

namespace breakeven {
namespace {

/// All cases of a process share one buffer, since they take turns.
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
    flush();
    start_.record(stream());
    work();
    stop_.record(stream());
    return stop_.seconds_since(start_);
  }

  void settle() override {
    flush();
    gpu::synchronize();
  }

  StreamHandle stream() const override { return stream_.get(); }

 private:
  void flush() { check_cuda(cudaMemsetAsync(flush_->data(), 0, flush_->size(), stream()), "flushing L2"); }

  std::shared_ptr<DeviceBuffer> flush_ = flush_buffer();
  Stream stream_;
  Event start_;
  Event stop_;
};

}  // namespace

std::unique_ptr<Clock> make_device_clock() { return std::make_unique<DeviceClock>(); }

}  // namespace breakeven
