#include "harness/advise/recommendation.hpp"

namespace breakeven {
namespace {

constexpr double seconds_an_hour = 3600;

MedianEstimate scaled(const MedianEstimate& value, double factor) {
  return {value.median * factor, value.low * factor, value.high * factor};
}

/// The speed-up above which the GPU is the better choice.
double needed_speed_up(const Recommendation& job) {
  return job.cpu.price && job.gpu.price ? *job.gpu.price / *job.cpu.price : least_lead;
}

}  // namespace

std::optional<MedianEstimate> Outlook::cost() const {
  return price ? std::optional(scaled(seconds, *price / seconds_an_hour)) : std::nullopt;
}

void Outlook::wait_for_disk(double disk_seconds) {
  if (disk_seconds > seconds.median) waits_for_disk = true;
  for (double* time : {&seconds.median, &seconds.low, &seconds.high}) *time = std::max(*time, disk_seconds);
}

bool Recommendation::outgrows_cache() const {
  return setup.scope >= Scope::files && disk_bytes && !(cpu.caches(*disk_bytes) && gpu.caches(*disk_bytes));
}

Recommendation::Ground Recommendation::ground() const {
  if (!gpu.fits_device()) return Ground::gpu_memory;
  return cpu.price && gpu.price ? Ground::cost : Ground::time;
}

bool Recommendation::takes_gpu() const { return gpu.fits_device() && gpu_speed_up().median > needed_speed_up(*this); }

bool Recommendation::is_clear() const {
  const MedianEstimate speed_up = gpu_speed_up();
  const double needed = needed_speed_up(*this);
  return !gpu.fits_device() || speed_up.low > needed || speed_up.high <= needed;
}

MedianEstimate Recommendation::gpu_speed_up() const {
  return {cpu.seconds.median / gpu.seconds.median, cpu.seconds.low / gpu.seconds.high,
          cpu.seconds.high / gpu.seconds.low};
}

std::optional<MedianEstimate> Recommendation::break_even_price() const {
  return cpu.price ? std::optional(scaled(gpu_speed_up(), *cpu.price)) : std::nullopt;
}

}  // namespace breakeven
