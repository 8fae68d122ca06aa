#include "harness/advise/job.hpp"

#include <fmt/format.h>

#include "harness/os/disk_speed.hpp"
#include "harness/os/process.hpp"
#include "harness/os/size_on_disk.hpp"

namespace breakeven {
namespace {

constexpr Setup command{Scope::command};
constexpr double disk_probe_seconds = 0.4;
// From here on, a workload is taken to be at its steady speed, even if starting still takes longer than the work.
constexpr double steady_bytes = 200e6;

/// The nearest to a whole command comes first. A program's own data is in pageable memory unless it takes care.
constexpr std::array<Setup, 6> preferred_setups{
    {command, {Scope::end_to_end, true}, {Scope::end_to_end}, {Scope::cold}, {Scope::files}, {Scope::resident}}};

std::optional<Setup> judged_setup(const JobRequest& job, const Trials& trials) {
  for (const Setup setup : preferred_setups) {
    if (job.scope.value_or(setup.scope) == setup.scope && !trials_of(trials, setup).empty()) return setup;
  }
  return std::nullopt;
}

/// The bytes on disk for each unit of the size axis. Nothing if the input's end would have to be known for that.
std::optional<double> disk_bytes_a_unit(const WorkloadTestbed& testbed, const Trial& largest, Setup setup) {
  if (testbed.user_input().empty()) {
    const Work& work = largest.fastest_cpu(setup)->work;
    return std::max(work.traffic.file_read, setup == command ? 0 : static_cast<double>(work.bytes)) / largest.size;
  }
  if (const std::optional<double> whole = testbed.whole_size()) return size_on_disk(testbed.user_input()) / *whole;
  return testbed.has_plain_input() ? std::optional(1.0) : std::nullopt;
}

/// The host reads the input for both sides. Starting the GPU blurs its own difference, so that counts only if it is
/// clearly another, as when the GPU decompresses.
ReadingTimes reading_on_gpu(const ReadingTimes& cpu, const std::optional<ReadingTimes>& gpu) {
  const bool differs = gpu && (gpu->extra().high < cpu.extra().low || gpu->extra().low > cpu.extra().high);
  return differs ? *gpu : cpu;
}

void widen(MedianEstimate& seconds, double doubt) {
  seconds.low = std::min(seconds.low, seconds.median / doubt);
  seconds.high = std::max(seconds.high, seconds.median * doubt);
}

/// Whether the trials show how the times go on, as far as a job of `size` needs that.
bool shows_steady_speed(const std::vector<const Trial*>& trials, Setup setup, double size,
                        const WorkloadTestbed& testbed) {
  const double largest = trials.back()->size;
  if (size <= 2 * largest || testbed.description().size_axis()->kind != Axis::Kind::bytes || largest >= steady_bytes)
    return true;
  return has_outgrown_start(trials, setup, Backend::omp) &&
         (!testbed.measures_gpu() || has_outgrown_start(trials, setup, Backend::cuda));
}

/// A saved file is synced, and printed output waits only once the page cache is full. The trials have synced theirs, so
/// that counts again only on a disk that the user names, or if the job is too large for the cache.
double waiting_output(const Traffic& moved, const JobRequest& request, const Capacities& memory) {
  const bool fits_cache = moved.file_write + moved.file_sync <= memory.dirty_pages;
  if (fits_cache && !request.write_speed) return 0;
  return std::max(moved.file_sync, moved.file_write + moved.file_sync - memory.dirty_pages);
}

void forecast_sides(Recommendation& job, const JobRequest& request, const std::vector<const Trial*>& trials,
                    const WorkloadTestbed& testbed, const Capacities& memory) {
  const auto growth = [&](Backend side, double size) {
    const auto& own = testbed.description().advice_growth;
    return own ? own(side, job.setup.scope, size) : size;
  };
  Trial scaled = forecast(trials, job.setup, job.size, growth);
  if (const std::optional<double> at = testbed.description().training_levels_off_at; at && job.setup == command) {
    const double level = std::max(*at, job.largest_measured);
    if (job.size > level) level_off_training(scaled, forecast(trials, job.setup, level, growth));
  }
  testbed.estimate_gpu(scaled);
  const auto outlook_of = [&](const Timing& timing, const Timing& largest) {
    // A tool that streams holds no more for a larger input.
    const bool is_bounded = job.setup == command && testbed.description().tool_streams;
    return Outlook{.seconds = timing.seconds,
                   .host_bytes = is_bounded ? std::min(timing.host_bytes, largest.host_bytes) : timing.host_bytes,
                   .host_capacity = memory.host};
  };
  const Trial& largest = *trials.back();
  job.cpu = outlook_of(*scaled.fastest_cpu(job.setup), *largest.fastest_cpu(job.setup));
  job.gpu = outlook_of(*scaled.fastest(job.setup, Backend::cuda), *largest.fastest(job.setup, Backend::cuda));
  const bool is_streamed = job.setup.scope != Scope::resident && testbed.description().tool_streams;
  job.gpu.device_bytes = testbed.device_bytes(job.setup, is_streamed ? std::min(job.size, largest.size) : job.size);
  job.gpu.device_capacity = memory.device;
  job.waiting_output_bytes = waiting_output(scaled.fastest_cpu(job.setup)->work.traffic, request, memory);

  if (job.setup == command) job.reading = testbed.reading_times(Backend::omp);
  if (job.reading) {
    const double samples = job.size / testbed.whole_size().value();
    job.cpu.seconds = job.reading->apply(job.cpu.seconds, samples);
    job.gpu.seconds =
        reading_on_gpu(*job.reading, testbed.reading_times(Backend::cuda)).apply(job.gpu.seconds, samples);
  }
  // A tool that trains chooses its own number of epochs, which no smaller input foretells.
  const double doubt = job.setup == command && testbed.description().tool_trains ? 2.5 : 1.5;
  for (Outlook* side : {&job.cpu, &job.gpu})
    widen(side->seconds, extrapolation_doubt(job.size / job.largest_measured, doubt));
}

void allow_for_reading(Recommendation& job, const JobRequest& request, const std::filesystem::path& input) {
  if (!job.outgrows_cache()) return;
  // A job without a sample has no disk of its own, so the one that holds this program stands in.
  job.read_speed = request.read_speed ? request.read_speed
                                      : measure_read_speed(input.empty() ? own_program : input, disk_probe_seconds);
  for (Outlook* side : {&job.cpu, &job.gpu}) {
    if (job.read_speed && !side->caches(*job.disk_bytes)) side->wait_for_disk(*job.disk_bytes / *job.read_speed);
  }
}

void allow_for_writing(Recommendation& job, const JobRequest& request) {
  if (job.waiting_output_bytes == 0) return;
  job.write_speed = request.write_speed ? request.write_speed : measure_write_speed(".", disk_probe_seconds);
  if (!job.write_speed) return;
  for (Outlook* side : {&job.cpu, &job.gpu}) side->wait_for_disk(job.waiting_output_bytes / *job.write_speed);
}

}  // namespace

std::variant<Recommendation, std::string> recommend(const JobRequest& request, const Trials& all,
                                                    const WorkloadTestbed& testbed, const Capacities& memory) {
  const std::optional<Setup> setup = judged_setup(request, all);
  if (!setup) return "no size has an undisturbed time for both sides in its scope; a larger --budget may get one";
  const std::vector<const Trial*> trials = trials_of(all, *setup);
  Recommendation job{.setup = *setup, .largest_measured = trials.back()->size};

  const std::optional<double> bytes_a_unit = disk_bytes_a_unit(testbed, *trials.back(), *setup);
  const bool needs_reading = *setup == command && testbed.reads_otherwise() && !testbed.reading_times(Backend::omp);
  const bool needs_size = !bytes_a_unit && (request.is_size_on_disk || !request.size);
  if (needs_reading || needs_size)
    return "the whole input must be timed, to learn what reading it costs; give a smaller sample, or a larger --budget";

  if (request.size) {
    job.size = request.is_size_on_disk ? *request.size / *bytes_a_unit : *request.size;
  } else if (testbed.user_input().empty()) {
    job.size = job.largest_measured;
  } else {
    job.size = testbed.whole_size().value_or(size_on_disk(testbed.user_input()));
  }
  job.size = std::max(1.0, std::round(job.size));
  if (!can_forecast(trials, job.size)) return "too few sizes were measured to extrapolate from; give a larger --budget";
  if (!shows_steady_speed(trials, *setup, job.size, testbed))
    return "the sizes that were measured take little longer than starting does; give a larger --budget";
  const bool has_files = setup->scope >= Scope::files || !testbed.user_input().empty();
  if (bytes_a_unit && has_files) job.disk_bytes = std::round(job.size * *bytes_a_unit);

  forecast_sides(job, request, trials, testbed, memory);
  allow_for_reading(job, request, testbed.user_input());
  if (job.outgrows_cache() && !job.read_speed)
    return "the job outgrows the page cache, and the speed of the input's disk cannot be measured; give --read-speed";
  allow_for_writing(job, request);
  if (job.waiting_output_bytes > 0 && !job.write_speed)
    return "the output waits for a disk, and the current folder cannot be written to measure one; give --write-speed";
  job.cpu.price = request.prices.cpu;
  job.gpu.price = request.prices.gpu;
  return job;
}

}  // namespace breakeven
