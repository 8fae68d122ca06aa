// CUPTI is bound at run time: it is large, few runs need it, and the binary must start where it is missing.
#include <cupti.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <mutex>
#include <optional>
#include <utility>

#include "harness/runtime/cuda.hpp"
#include "harness/runtime/system.hpp"
#include "harness/trace/device_log.hpp"

namespace breakeven {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{4} << 20;
constexpr std::size_t most_records = 300'000;

/// Calls that only ask the runtime something. They outnumber the others, and each record costs time.
constexpr std::array queries{
    CUPTI_RUNTIME_TRACE_CBID_cudaGetLastError_v3020, CUPTI_RUNTIME_TRACE_CBID_cudaPeekAtLastError_v3020,
    CUPTI_RUNTIME_TRACE_CBID_cudaGetDevice_v3020, CUPTI_RUNTIME_TRACE_CBID_cudaDeviceGetAttribute_v5000};

void* library() {
  static void* const handle = [] {
    const std::string name = fmt::format("libcupti.so.{}", CUDART_VERSION / 1000);
    for (const std::string& path : {name, fmt::format("{}/{}", BREAKEVEN_CUPTI_FOLDER, name)}) {
      if (void* found = dlopen(path.c_str(), RTLD_NOW)) return found;
    }
    throw std::runtime_error(name + " was not found; add its folder to LD_LIBRARY_PATH");
  }();
  return handle;
}

template <class Function>
Function* function_named(const char* name) {
  void* address = dlsym(library(), name);
  if (address == nullptr) throw std::runtime_error(fmt::format("this CUPTI has no {}", name));
  return reinterpret_cast<Function*>(address);
}

#define BREAKEVEN_CUPTI(function) function_named<decltype(function)>(#function)

void check_cupti(CUptiResult result) {
  if (result == CUPTI_SUCCESS) return;
  const char* text = "an unknown error";
  BREAKEVEN_CUPTI(cuptiGetResultString)(result, &text);
  throw std::runtime_error(fmt::format("CUPTI refused with {}; it cannot run under another profiler", text));
}

/// CUPTI's callbacks take no argument of ours, and come from a thread of its own.
struct Records {
  std::mutex mutex;
  bool is_started = false;
  std::vector<Activity> kept;
  std::optional<std::int64_t> full_since;
};

Records& records() {
  static Records all;
  return all;
}

std::string name_of_call(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  static const auto look_up = BREAKEVEN_CUPTI(cuptiGetCallbackName);
  const char* name = "a call";
  look_up(domain, id, &name);
  const std::string_view versioned = name;
  return std::string(versioned.substr(0, versioned.rfind("_v")));
}

template <class Record>
Activity activity_of(const Record& record, Activity::Kind kind, std::string name, std::uint64_t track,
                     std::uint64_t bytes = 0) {
  return {kind,
          std::move(name),
          static_cast<std::int64_t>(record.start),
          static_cast<std::int64_t>(record.end),
          track,
          record.correlationId,
          bytes};
}

/// These are the layouts of CUDA 12.0. Later ones only add fields at the end.
std::optional<Activity> read_record(const CUpti_Activity* record) {
  using enum Activity::Kind;
  if (record->kind == CUPTI_ACTIVITY_KIND_RUNTIME || record->kind == CUPTI_ACTIVITY_KIND_DRIVER) {
    const auto& api = *reinterpret_cast<const CUpti_ActivityAPI*>(record);
    const auto domain =
        api.kind == CUPTI_ACTIVITY_KIND_DRIVER ? CUPTI_CB_DOMAIN_DRIVER_API : CUPTI_CB_DOMAIN_RUNTIME_API;
    return activity_of(api, call, name_of_call(domain, api.cbid), api.threadId);
  }
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const auto& launch = *reinterpret_cast<const CUpti_ActivityKernel9*>(record);
    return activity_of(launch, kernel, launch.name, launch.streamId);
  }
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto& copy = *reinterpret_cast<const CUpti_ActivityMemcpy5*>(record);
    const Activity::Kind kind = kind_of_copy(copy.copyKind);
    return activity_of(copy, kind, name_of(kind), copy.streamId, copy.bytes);
  }
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    const auto& set = *reinterpret_cast<const CUpti_ActivityMemset4*>(record);
    return activity_of(set, fill, name_of(fill), set.streamId, set.bytes);
  }
  return std::nullopt;
}

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most) {
  *buffer = new std::uint8_t[buffer_bytes];
  *size = buffer_bytes;
  *most = 0;
}

void CUPTIAPI take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*size*/,
                          std::size_t used) {
  static const auto next_record = BREAKEVEN_CUPTI(cuptiActivityGetNextRecord);
  Records& all = records();
  const std::lock_guard lock(all.mutex);
  CUpti_Activity* record = nullptr;
  while (all.is_started && next_record(buffer, used, &record) == CUPTI_SUCCESS) {
    std::optional<Activity> activity = read_record(record);
    if (!activity) continue;
    if (all.kept.size() < most_records) {
      all.kept.push_back(std::move(*activity));
    } else {
      all.full_since = std::min(all.full_since.value_or(activity->start), activity->start);
    }
  }
  delete[] buffer;
}

class CuptiLog final : public DeviceLog {
 public:
  explicit CuptiLog(Calls calls) {
    if (calls == Calls::runtime_and_driver) kinds_.push_back(CUPTI_ACTIVITY_KIND_DRIVER);
    static std::once_flag once;
    std::call_once(once, [] {
      const auto clock = [] { return static_cast<std::uint64_t>(now_nanoseconds()); };
      check_cupti(BREAKEVEN_CUPTI(cuptiSetThreadIdType)(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM));
      check_cupti(BREAKEVEN_CUPTI(cuptiActivityRegisterTimestampCallback)(clock));
      check_cupti(BREAKEVEN_CUPTI(cuptiActivityRegisterCallbacks)(lend_buffer, take_buffer));
    });
    for (const CUpti_ActivityKind kind : kinds_) check_cupti(BREAKEVEN_CUPTI(cuptiActivityEnable)(kind));
    // Older releases cannot leave calls out.
    using Switch = CUptiResult(CUpti_CallbackId, std::uint8_t);
    if (auto* record_call = reinterpret_cast<Switch*>(dlsym(library(), "cuptiActivityEnableRuntimeApi"))) {
      for (const CUpti_CallbackId query : queries) record_call(query, 0);
    }
  }
  CuptiLog(const CuptiLog&) = delete;
  CuptiLog& operator=(const CuptiLog&) = delete;

  ~CuptiLog() override {
    for (const CUpti_ActivityKind kind : kinds_) disable_(kind);
    const std::lock_guard lock(records().mutex);
    records().is_started = false;
  }

  void start() override {
    const std::lock_guard lock(records().mutex);
    records().is_started = true;
    records().kept.clear();
    records().full_since.reset();
    start_ = now_nanoseconds();
  }

  void finish(ProcessTrace& trace) override {
    check_cupti(BREAKEVEN_CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    for (const auto& [stream, name] : stream_names()) {
      std::uint32_t id = 0;
      if (BREAKEVEN_CUPTI(cuptiGetStreamIdEx)(nullptr, stream, 0, &id) == CUPTI_SUCCESS) trace.streams[id] = name;
    }
    std::size_t dropped = 0;
    check_cupti(BREAKEVEN_CUPTI(cuptiActivityGetNumDroppedRecords)(nullptr, 0, &dropped));

    Records& all = records();
    const std::lock_guard lock(all.mutex);
    all.is_started = false;
    // The GPU's clock is matched to the host's only roughly, so its work is told from the warm-up's by its call.
    std::uint64_t first_link = std::numeric_limits<std::uint64_t>::max();
    for (const Activity& each : all.kept) {
      if (!each.is_on_gpu() && each.start >= start_) first_link = std::min(first_link, each.link);
    }
    for (Activity& each : std::exchange(all.kept, {})) {
      if (each.link < first_link || each.end < each.start || each.start == 0) continue;
      if (each.kind == Activity::Kind::kernel) each.name = short_kernel_name(each.name);
      trace.activities.push_back(std::move(each));
    }
    if (dropped > 0) trace.cautions.push_back(fmt::format("CUPTI dropped {} records", dropped));
    if (all.full_since) trace.cautions.push_back(caution_when_full("the GPU's work", *all.full_since - start_));
  }

 private:
  decltype(&cuptiActivityDisable) disable_ = BREAKEVEN_CUPTI(cuptiActivityDisable);
  std::vector<CUpti_ActivityKind> kinds_{CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                         CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET};
  std::int64_t start_ = 0;
};

}  // namespace

std::unique_ptr<DeviceLog> make_device_log(Calls calls) { return std::make_unique<CuptiLog>(calls); }

}  // namespace breakeven
