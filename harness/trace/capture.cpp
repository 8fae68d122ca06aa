#include "harness/trace/capture.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "harness/os/files.hpp"
#include "harness/runtime/gpu.hpp"

namespace breakeven {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Activity, kind, name, start, end, track, link, bytes, batch, phase)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProcessTrace, name, clock, activities, threads, streams, cautions)

namespace {

/// The steady clock counts from the boot.
std::string clock_name() {
  std::string name;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> name;
  return name;
}

void add_ranges(const RangeLog& log, ProcessTrace& trace) {
  std::optional<std::int64_t> full_since;
  for (const RangeLog::Thread& thread : log.threads()) {
    const auto track = static_cast<std::uint64_t>(thread.id);
    trace.threads[track] = thread.name;
    for (const RangeLog::Range& range : thread.closed) {
      trace.activities.push_back({.kind = Activity::Kind::range,
                                  .name = range.label->name(),
                                  .start = range.start,
                                  .end = range.end,
                                  .track = track,
                                  .batch = range.batch});
    }
    if (thread.full_since) full_since = std::min(full_since.value_or(*thread.full_since), *thread.full_since);
  }
  if (full_since) trace.cautions.push_back(caution_when_full("the list of ranges", *full_since - span_of(trace).start));
}

}  // namespace

Capture::Capture(const std::string& workload, bool uses_gpu, Recorder recorder, Calls calls)
    : repetition_(workload.c_str(), repetition_range), uses_gpu_(uses_gpu), trace_{workload, clock_name()} {
  try {
    if (uses_gpu && recorder == Recorder::built_in) device_ = make_device_log(calls);
  } catch (const std::runtime_error& error) {
    trace_.cautions.push_back(std::string("the GPU's work is missing: ") + error.what());
  }
}

void Capture::start(const Barrier& barrier) {
  nvtx::push(capture_, 0);
  ranges_.emplace();
  if (barrier) barrier();
  if (device_) device_->start();

  repetition_.push(0);
}

ProcessTrace Capture::stop(const Barrier& barrier) {
  if (uses_gpu_) gpu::synchronize();
  repetition_.pop();
  // The first process to leave the capture ends it for all.
  if (barrier) barrier();
  nvtx::pop(capture_);

  add_ranges(ranges_.value(), trace_);
  ranges_.reset();
  if (device_) device_->finish(trace_);
  device_.reset();
  trace_.arrange();
  return std::move(trace_);
}

void write_trace(const ProcessTrace& trace, const std::filesystem::path& file) {
  write_file(file, std::as_bytes(std::span<const std::uint8_t>(nlohmann::json::to_cbor(trace))));
}

ProcessTrace read_trace(const std::filesystem::path& file) { return nlohmann::json::from_cbor(read_file(file)); }

}  // namespace breakeven
