// NVML ships with the driver and its header does not always ship with the toolkit, so it is bound at run time.
#include "harness/measure/timing/gpu_monitor.hpp"

#include <dlfcn.h>

#include <array>

#include "harness/runtime/gpu.hpp"

namespace breakeven {
namespace {

constexpr int success = 0;
constexpr int insufficient_size = 7;
constexpr int function_not_found = 13;

// Software power cap, hardware slowdown, software and hardware thermal slowdown, and the power brake.
constexpr unsigned long long throttle_reasons = 0x4 | 0x8 | 0x20 | 0x40 | 0x80;

}  // namespace

template <class... Arguments>
int GpuMonitor::call(const char* function, Arguments... arguments) const {
  void* address = library_ == nullptr ? nullptr : dlsym(library_, function);
  return address == nullptr ? function_not_found : reinterpret_cast<int (*)(Arguments...)>(address)(arguments...);
}

GpuMonitor::GpuMonitor() : library_(dlopen("libnvidia-ml.so.1", RTLD_NOW)) {
  if (call("nvmlInit_v2") != success) return;
  call("nvmlDeviceGetHandleByPciBusId_v2", gpu::properties().pci_address.c_str(), &device_);
}

GpuMonitor::~GpuMonitor() { call("nvmlShutdown"); }

std::optional<bool> GpuMonitor::throttled() const {
  unsigned long long reasons = 0;
  if (call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &reasons) != success) return std::nullopt;
  return (reasons & throttle_reasons) != 0;
}

std::optional<unsigned> GpuMonitor::other_processes() const {
  unsigned count = 0;
  const int status = call("nvmlDeviceGetComputeRunningProcesses_v3", device_, &count, static_cast<void*>(nullptr));
  if (status != success && status != insufficient_size) return std::nullopt;
  return count > 0 ? count - 1 : 0;
}

std::optional<unsigned> GpuMonitor::busy_percent() const {
  std::array<unsigned, 2> kernels_and_memory{};
  if (call("nvmlDeviceGetUtilizationRates", device_, kernels_and_memory.data()) != success) return std::nullopt;
  return kernels_and_memory[0];
}

std::optional<double> GpuMonitor::joules() const {
  unsigned long long millijoules = 0;
  if (call("nvmlDeviceGetTotalEnergyConsumption", device_, &millijoules) != success) return std::nullopt;
  return static_cast<double>(millijoules) / 1000;
}

std::optional<double> GpuMonitor::watts() const {
  unsigned milliwatts = 0;
  if (call("nvmlDeviceGetPowerUsage", device_, &milliwatts) != success) return std::nullopt;
  return milliwatts / 1000.0;
}

std::optional<std::string> GpuMonitor::driver_version() const {
  std::array<char, 96> text{};
  if (call("nvmlSystemGetDriverVersion", text.data(), static_cast<unsigned>(text.size())) != success)
    return std::nullopt;
  return text.data();
}

}  // namespace breakeven
