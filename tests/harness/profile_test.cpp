#include <boost/test/unit_test.hpp>
#include <thread>

#include "harness/os/files.hpp"
#include "harness/profile/diagnosis.hpp"
#include "harness/profile/kernel_limits.hpp"
#include "harness/profile/trace_events.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/parallel.hpp"
#include "harness/trace/capture.hpp"

using namespace breakeven;
using enum Activity::Kind;

namespace {

/// Two batches in 1,000 ns. The second upload overlaps the first kernel by 100.
Timeline pipeline() {
  constexpr std::uint64_t thread = 1;
  ProcessTrace process{
      .name = "example",
      .activities = {{kernel, "add", 700, 900, 8, 4},
                     {range, repetition_range, 0, 1000, thread},
                     {range, "stage", 0, 90, thread},
                     {.kind = range, .name = "send", .start = 90, .end = 100, .track = thread},
                     {call, "cudaMemcpyAsync", 92, 98, thread, 1},
                     {to_device, "host to device", 100, 300, 7, 1, 400},
                     {range, "work", 100, 110, thread},
                     {call, "cudaLaunchKernel", 102, 108, thread, 2},
                     {kernel, "add", 300, 400, 8, 2},
                     {.kind = range, .name = "send", .start = 110, .end = 120, .track = thread, .batch = 1},
                     {call, "cudaMemcpyAsync", 112, 118, thread, 3},
                     {to_device, "host to device", 300, 500, 7, 3, 400},
                     {call, "cudaMalloc", 480, 680, thread, 9},
                     {call, "cudaLaunchKernel", 682, 688, thread, 4}},
      .threads = {{thread, "main"}},
      .streams = {{7, "upload"}}};
  process.arrange();
  return {process};
}

Json events_of(const Timeline& timeline) {
  const ScratchFolder scratch;
  write_trace_events(timeline, {{"case", "example"}}, scratch.path() / "trace.json");
  return Json::parse(read_file(scratch.path() / "trace.json")).at("traceEvents");
}

Json only(const Json& events, const std::function<bool(const Json&)>& is_wanted) {
  BOOST_REQUIRE_EQUAL(std::count_if(events.begin(), events.end(), is_wanted), 1);
  return *std::find_if(events.begin(), events.end(), is_wanted);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(profile)

BOOST_AUTO_TEST_CASE(a_worked_pipeline_is_diagnosed) {
  const Diagnosis found = diagnose(pipeline());
  BOOST_TEST(found.length == 1000);
  BOOST_TEST(found.gpu_busy == 600);
  BOOST_TEST(found.in_kernels == 300);
  BOOST_TEST(found.in_transfers == 400);
  BOOST_TEST(found.hidden_transfers == 100);

  BOOST_REQUIRE_EQUAL(found.phases.size(), 3);
  BOOST_TEST(found.phases[1].name == "send");
  BOOST_TEST(found.phases[1].count == 2);
  BOOST_TEST(found.phases[1].on_host == 20);
  BOOST_TEST(found.phases[1].on_gpu == 400);
  BOOST_TEST(found.phases[2].on_gpu == 100, "the second launch lies in no phase");

  BOOST_REQUIRE_EQUAL(found.gaps.size(), 3);
  BOOST_TEST(found.gaps[0].at == 500);
  BOOST_TEST(found.gaps[0].length == 200);
  BOOST_TEST(found.gaps[0].meanwhile == "cudaMalloc");
  BOOST_TEST(found.gaps[1].meanwhile == "stage");
  BOOST_TEST(found.gaps[2].at == 900);
  BOOST_TEST(found.gaps[2].meanwhile == "");
  BOOST_TEST(diagnosis_text(pipeline()).find("Transfer hidden behind kernels: 25%") != std::string::npos);
  BOOST_TEST(diagnosis_text(pipeline()).find(" from the start, while the host was ") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(a_copy_has_its_bandwidth_its_stream_and_an_arrow_from_its_call) {
  const Json events = events_of(pipeline());
  const Json copy = only(events, [](const Json& e) { return e.value("cat", "") == "copy" && e["ts"] == 0.3; });
  BOOST_TEST(copy["args"].dump() == R"({"GB/s":2.0,"batch":1,"bytes":400,"phase":"send"})");
  const Json track = only(events, [&](const Json& e) { return e["name"] == "thread_name" && e["tid"] == copy["tid"]; });
  BOOST_TEST(track["args"]["name"].get<std::string>() == "stream 7 (upload)");
  const Json head =
      only(events, [&](const Json& e) { return e["ph"] == "f" && e["tid"] == copy["tid"] && e["ts"] == 0.3; });
  const Json tail = only(events, [&](const Json& e) { return e["ph"] == "s" && e["id"] == head["id"]; });
  BOOST_TEST(tail["ts"].get<double>() == 0.112);
}

BOOST_AUTO_TEST_CASE(work_that_overlaps_in_one_stream_gets_two_tracks) {
  Timeline timeline = pipeline();
  timeline[0].activities.push_back({kernel, "early", 850, 950, 8, 5});
  const Json events = events_of(timeline);
  const auto track_at = [&](double time) {
    return only(events, [&](const Json& e) { return e.value("cat", "") == "kernel" && e["ts"] == time; })["tid"]
        .get<int>();
  };
  BOOST_TEST(track_at(0.3) == track_at(0.7));
  BOOST_TEST(track_at(0.85) != track_at(0.7));
}

BOOST_AUTO_TEST_CASE(only_the_ranks_of_another_host_are_moved) {
  const auto rank = [](const char* host, std::int64_t start) {
    return ProcessTrace{.clock = host, .activities = {{range, repetition_range, start, start + 50, 1}}};
  };
  Timeline timeline{rank("a", 103), rank("a", 100), rank("b", 9007), rank("b", 9000)};
  align_clocks(timeline);
  std::vector<std::int64_t> starts;
  for (const ProcessTrace& process : timeline) starts.push_back(span_of(process).start);
  BOOST_TEST(starts == (std::vector<std::int64_t>{103, 100, 107, 100}), boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(kernel_names_lose_all_but_the_function) {
  BOOST_TEST(short_kernel_name("_ZN2ns12_GLOBAL__N_14scanILi4EEEvPKfi") == "scan");
  BOOST_TEST(short_kernel_name("void cub::detail::Sort<cub::Policy<int>::Sm90, (bool)1>(T *, int)") == "Sort");
  BOOST_TEST(short_kernel_name("<unnamed>::tokenize(const char *)") == "tokenize");
  BOOST_TEST(short_kernel_name("plain") == "plain");
}

BOOST_AUTO_TEST_CASE(helping_threads_repeat_their_callers_ranges) {
  static const PhaseLabel label("test", "shared work");
  Capture capture("test", false, Recorder::built_in);
  { const Phase before(label, 1); }
  capture.start();
  {
    const Phase phase(label, 7);
    parallel_for(
        30, 1, [](std::size_t, std::size_t) { std::this_thread::yield(); }, 3);
  }
  const ProcessTrace trace = capture.stop();
  BOOST_TEST(trace.threads.size() == 3);
  BOOST_TEST(trace.activities.size() == 6);
  for (const Activity& each : trace.activities) BOOST_TEST(each.batch == (each.name == "shared work" ? 7 : 0));
}

BOOST_AUTO_TEST_CASE(too_many_ranges_end_the_list_with_a_caution) {
  static const PhaseLabel label("test", "tiny");
  Capture capture("test", false, Recorder::built_in);
  capture.start();
  for (std::size_t i = 0; i < 2 * RangeLog::most_ranges_a_thread; ++i) const Phase phase(label, i);
  const ProcessTrace trace = capture.stop();
  BOOST_TEST(trace.activities.size() <= RangeLog::most_ranges_a_thread + 2);
  BOOST_TEST(trace.activities.front().name == repetition_range);
  BOOST_TEST(trace.cautions.size() == 1);
}

BOOST_AUTO_TEST_CASE(each_kernel_gets_the_limiter_of_its_longest_launch) {
  const std::string text = kernel_limits_text(
      "==PROF== a remark\n"
      R"csv("Kernel Name","gpu__time_duration.sum","gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed",)csv"
      R"csv("sm__throughput.avg.pct_of_peak_sustained_elapsed","sm__warps_active.avg.pct_of_peak_sustained_active",)csv"
      R"csv("lts__throughput.avg.pct_of_peak_sustained_elapsed","launch__waves_per_multiprocessor",)csv"
      R"csv("smsp__average_warps_issue_stalled_barrier_per_issue_active.ratio"
"","ns","%","%","%","%","",""
"ns::gather(int *)","1,000","5","5","5","5","0.1","1"
"ns::gather(int *)","3,000,000","85","20","70","85","40","1"
"void hash<4>(int)","2,000,000","30","75","50","10","40","1"
"tail","1,000,000","10","10","12","10","0.2","9"
)csv");
  BOOST_TEST(
      text ==
      "kernel  a launch  memory  compute  occupancy  limited by\n"
      "gather  3 ms      85%     20%      70%        L2\n"
      "hash    2 ms      30%     75%      50%        instructions\n"
      "tail    1 ms      10%     10%      12%        latency, with too few blocks to fill the GPU: warps wait for "
      "barriers\n");
}

BOOST_AUTO_TEST_CASE(the_share_of_the_bandwidth_weighs_each_launch_by_its_time) {
  const std::string header =
      R"csv("Kernel Name","gpu__time_duration.sum","gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed"
"","ns","%"
)csv";
  BOOST_TEST(dram_share_of(header + "\"a\",\"1,000\",\"80\"\n\"a\",\"3,000\",\"40\"\n") == 0.5);
  BOOST_CHECK_THROW(dram_share_of(header), InputError);
  BOOST_CHECK_THROW(dram_share_of(header + "\"a\",\"1,000\",\"n/a\"\n"), InputError);
}

BOOST_AUTO_TEST_SUITE_END()
