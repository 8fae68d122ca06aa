#include "harness/measure/timing/energy.hpp"

#include <fmt/format.h>

#include <cmath>
#include <thread>

#include "harness/measure/timing/gpu_monitor.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

constexpr std::chrono::milliseconds reading_period{5};
constexpr std::chrono::milliseconds idle_period{500};
// The sensor averages over the last second, so it must see that much of the work before it is read.
constexpr double settling_seconds = 1;
constexpr double measuring_seconds = 1.5;
constexpr double most_disagreement = 0.15;

std::optional<MeanPower> power_during(const GpuMonitor& monitor, const std::function<void()>& work) {
  std::vector<EnergyReading> readings;
  {
    const std::jthread reader([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        if (const std::optional<double> joules = monitor.joules())
          readings.push_back({now_seconds(), *joules, monitor.watts().value_or(NAN)});
        std::this_thread::sleep_for(reading_period);
      }
    });
    work();
  }
  return mean_power(readings);
}

RepeatedRuns repeat_for(double seconds, const std::function<double()>& run) {
  RepeatedRuns runs;
  for (const double start = now_seconds(); runs.all_seconds < seconds; ++runs.count) {
    runs.timed_seconds += run();
    runs.all_seconds = now_seconds() - start;
  }
  return runs;
}

}  // namespace

std::optional<MeanPower> mean_power(std::span<const EnergyReading> readings) {
  std::vector<std::size_t> steps;
  for (std::size_t i = 1; i < readings.size(); ++i) {
    if (readings[i].joules > readings[i - 1].joules) steps.push_back(i);
  }
  if (steps.size() < 2) return std::nullopt;
  double sensed_joules = 0;
  for (std::size_t i = steps.front() + 1; i <= steps.back(); ++i)
    sensed_joules += readings[i].watts * (readings[i].time - readings[i - 1].time);
  const EnergyReading& first = readings[steps.front()];
  const EnergyReading& last = readings[steps.back()];
  return MeanPower{(last.joules - first.joules) / (last.time - first.time), sensed_joules / (last.time - first.time)};
}

double joules_a_run(const RepeatedRuns& runs, double mean_watts, double idle_watts) {
  const double between = std::min(idle_watts, mean_watts) * (runs.all_seconds - runs.timed_seconds);
  return (mean_watts * runs.all_seconds - between) / static_cast<double>(runs.count);
}

void record_energy(const GpuMonitor& monitor, const std::function<double()>& run, Result& result) {
  if (!monitor.joules()) return result.add_note("no energy: the driver gives no counter for this GPU");
  const std::optional<MeanPower> idle = power_during(monitor, [] { std::this_thread::sleep_for(idle_period); });
  repeat_for(settling_seconds, run);
  RepeatedRuns runs;
  const std::optional<MeanPower> busy = power_during(monitor, [&] { runs = repeat_for(measuring_seconds, run); });
  if (!idle || !busy) return result.add_note("no energy: the GPU's counter did not move");

  result.work.counters[joules_counter] = joules_a_run(runs, busy->by_counter, idle->by_counter);
  result.work.counters[counter_watts_counter] = busy->by_counter;
  result.work.counters[sensor_watts_counter] = busy->by_sensor;
  if (std::abs(busy->by_sensor / busy->by_counter - 1) > most_disagreement) {
    result.add_note(fmt::format("warning: the GPU's energy counter gives {:.0f} W, and its power sensor {:.0f} W",
                                busy->by_counter, busy->by_sensor));
  }
}

}  // namespace breakeven
