// Nsight Systems: its command line, and its report as a timeline.
#include <fmt/format.h>
#include <sqlite3.h>

#include <functional>

#include "harness/os/files.hpp"
#include "harness/profile/diagnosis.hpp"
#include "harness/profile/nsight.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/host/tool_phases.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;
using Kind = Activity::Kind;

/// Each query gives the process, the start, the end, the thread or stream, the link, the name, and a number of its own.
class Export {
 public:
  explicit Export(const fs::path& file) {
    sqlite3* database = nullptr;
    const int status = sqlite3_open_v2(file.c_str(), &database, SQLITE_OPEN_READONLY, nullptr);
    database_.reset(database);
    if (status != SQLITE_OK) fail();
  }

  void read(const std::string& query, const std::function<void(Activity&, std::int64_t)>& complete) {
    sqlite3_stmt* row = nullptr;
    if (sqlite3_prepare_v2(database_.get(), query.c_str(), -1, &row, nullptr) != SQLITE_OK) fail();
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> owner(row, sqlite3_finalize);
    const auto number = [&](int column) { return sqlite3_column_int64(row, column); };
    for (int status = 0; (status = sqlite3_step(row)) != SQLITE_DONE;) {
      if (status != SQLITE_ROW) fail();
      const auto* name = reinterpret_cast<const char*>(sqlite3_column_text(row, 5));
      Activity activity{Kind::range, name == nullptr ? "" : name,           number(1),
                        number(2),   static_cast<std::uint64_t>(number(3)), static_cast<std::uint64_t>(number(4))};
      complete(activity, number(6));
      processes_[number(0)].activities.push_back(std::move(activity));
    }
  }

  Timeline timeline() {
    Timeline timeline;
    for (auto& [id, process] : processes_) timeline.emplace_back(std::move(process)).arrange();
    return timeline;
  }

 private:
  [[noreturn]] void fail() const {
    throw InputError(fmt::format("cannot read what nsys exported: {}", sqlite3_errmsg(database_.get())));
  }

  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database_{nullptr, sqlite3_close};
  std::map<std::int64_t, ProcessTrace> processes_;
};

/// The low 24 bits of a global id are the thread, and the rest its process.
Timeline read_export(const fs::path& file) {
  Export tables(file);
  constexpr int push_pop_range = 59;
  // Libraries such as CUB mark ranges too, but only the domain of the repetition and that of the tools hold phases.
  tables.read(
      fmt::format("WITH ranges AS (SELECT globalTid >> 24 AS process, * FROM NVTX_EVENTS "
                  "JOIN StringIds ON id = textId WHERE eventType = {} AND end > 0) "
                  "SELECT process, start, end, globalTid, 0, value, uint64Value FROM ranges "
                  "WHERE (process, domainId) IN (SELECT process, domainId FROM ranges WHERE value IN ('{}', '{}'))",
                  push_pop_range, repetition_range, tool_phases::read.name()),
      [](Activity& range, std::int64_t batch) { range.batch = batch; });
  tables.read(
      "SELECT globalTid >> 24, start, end, globalTid, correlationId, value, 0 FROM CUPTI_ACTIVITY_KIND_RUNTIME "
      "JOIN StringIds ON id = nameId",
      [](Activity& call, std::int64_t /*unused*/) {
        call.kind = Kind::call;
        call.name = call.name.substr(0, call.name.rfind("_v"));
      });
  const std::string on_gpu = "SELECT globalPid >> 24, start, end, streamId, correlationId, ";
  tables.read(on_gpu + "value, 0 FROM CUPTI_ACTIVITY_KIND_KERNEL JOIN StringIds ON id = shortName",
              [](Activity& kernel, std::int64_t /*unused*/) { kernel.kind = Kind::kernel; });
  tables.read(on_gpu + "'', copyKind FROM CUPTI_ACTIVITY_KIND_MEMCPY",
              [](Activity& copy, std::int64_t direction) { copy.kind = kind_of_copy(static_cast<int>(direction)); });
  tables.read(on_gpu + "'', 0 FROM CUPTI_ACTIVITY_KIND_MEMSET",
              [](Activity& fill, std::int64_t /*unused*/) { fill.kind = Kind::fill; });
  return tables.timeline();
}

fs::path find_nsys() {
  Names folders{"/opt/nvidia/nsight-systems*/*/bin"};
  // Nsight Compute brings a copy along.
  const std::string inside_compute = "/host/target-linux-x64";
  const std::string beside = "/nsight-compute*" + inside_compute;
  for (const std::string& toolkit : toolkit_folders())
    folders.insert(folders.end(), {toolkit + "/bin", toolkit + beside});
  if (const auto ncu = find_program("ncu")) {
    const std::string home = fs::canonical(*ncu).parent_path();
    folders.insert(folders.end(), {home + inside_compute, home + "/.." + beside});
  }
  folders.push_back("/opt/nvidia/nsight-compute/*" + inside_compute);
  if (const auto path = find_nsight("nsys", folders)) return *path;
  throw InputError(
      "nsys was not found. Install Nsight Systems, which comes with the CUDA toolkit, and put it on the PATH or name "
      "it in BREAKEVEN_NSYS. --tool timeline needs no Nsight");
}

class Nsys final : public Nsight {
 public:
  const char* extension() const override { return ".nsys-rep"; }

  Names command(const NsightOrder& order) const override {
    Names command = tool_arguments({{{"--trace", "-t"}, "cuda,nvtx"},
                                    {{"--sample", "-s"}, "none"},
                                    {{"--cpuctxsw"}, "none"},
                                    {{"--capture-range", "-c"}, "nvtx"},
                                    {{"--nvtx-capture", "-p"}, fmt::format("{}@{}", capture_range, capture_domain)},
                                    {{"--capture-range-end"}, "stop"}},
                                   {{"--output", "-o"}, order.report}, order.arguments);
    command.insert(command.begin(), {program_, "profile"});
    command.insert(command.end(), order.program.begin(), order.program.end());
    return command;
  }

  std::string diagnosis(const fs::path& report) const override {
    const ScratchFolder scratch;
    const fs::path tables = scratch.path() / "report.sqlite";
    run_reader({.command = {program_, "export", "--type=sqlite", "--lazy=false", "--output=" + tables.string(),
                            fs::absolute(report)}});
    const Timeline timeline = read_export(tables);
    const Interval span = span_of(timeline);
    if (span.start >= span.end) return "Caution: the report has no NVTX ranges, so there is no diagnosis\n";
    constexpr std::int64_t brief_nanoseconds = 5'000'000;
    const bool is_distorted = span.end - span.start < brief_nanoseconds && diagnose(timeline).gpu_busy > 0;
    return diagnosis_text(timeline) +
           (is_distorted ? "Caution: nsys adds some 0.2 ms to the first calls; --tool timeline has truer gaps\n" : "");
  }

 private:
  std::string program_ = find_nsys();
};

}  // namespace

std::unique_ptr<Nsight> make_nsys() { return std::make_unique<Nsys>(); }

}  // namespace breakeven
