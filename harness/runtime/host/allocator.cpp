#include "harness/runtime/allocator.hpp"

#include <mutex>
#include <utility>

namespace breakeven {
namespace {

struct AllocatorSetting {
  std::mutex mutex;
  std::shared_ptr<DeviceAllocator> allocator;
};

AllocatorSetting& allocator_setting() {
  // It is never destroyed, since at exit an allocator's own pool, or CUDA, may be gone already.
  static auto* const setting = new AllocatorSetting;
  return *setting;
}

}  // namespace

std::shared_ptr<DeviceAllocator> set_device_allocator(std::shared_ptr<DeviceAllocator> allocator) {
  const std::lock_guard lock(allocator_setting().mutex);
  return std::exchange(allocator_setting().allocator, std::move(allocator));
}

std::shared_ptr<DeviceAllocator> device_allocator() {
  const std::lock_guard lock(allocator_setting().mutex);
  return allocator_setting().allocator;
}

}  // namespace breakeven
