#include <numeric>
#include <set>

#include "datasets/formats/safetensors.hpp"
#include "harness/measure/ceilings.hpp"
#include "harness/measure/timing/disturbance.hpp"
#include "harness/measure/timing/measurement.hpp"
#include "harness/os/files.hpp"
#include "harness/stats/median.hpp"
#include "harness/sweep/plan.hpp"
#include "impls/recode/bench/workload.hpp"
#include "tests/support.hpp"

using namespace breakeven;
using testing::refuses;

namespace {

/// What a scripted repetition takes beyond this, it has lost to other work.
constexpr double own_seconds = 2;

/// Plays back a list of times, and notes which repetitions were checked.
class ScriptedRunner final : public Runner {
 public:
  ScriptedRunner(std::vector<double> seconds, std::string& log) : seconds_(std::move(seconds)), log_(log) {}

  Check verify() override {
    log_ += 'v';
    return Check::done();
  }
  double verified_seconds() const override { return seconds_.front(); }
  Turn repeat(bool checked) override {
    log_ += checked ? 'c' : 't';
    const double seconds = seconds_[next_++ % seconds_.size()];
    return {checked ? std::optional(Check::done()) : std::nullopt, {seconds}, {std::max(0.0, seconds - own_seconds)}};
  }
  Profile profile(Recorder /*recorder*/, bool /*verifies*/) override {
    throw std::logic_error("no profile was scripted");
  }
  std::vector<PhaseTime> phases() override {
    log_ += 'p';
    return {};
  }
  Work work() const override { return {}; }

 private:
  std::vector<double> seconds_;
  std::string& log_;
  std::size_t next_ = 0;
};

std::string turns_for(const std::vector<double>& seconds, const Policy& policy) {
  std::string log;
  Measurement measurement(std::make_unique<ScriptedRunner>(seconds, log), policy);
  while (!measurement.take_turn()) continue;
  return log;
}

struct WithRecode {
  WithRecode() { workloads.push_back(recode::make_workload()); }
  Case parse(const std::string& id) const { return parse_case(workloads, id); }
  Workloads workloads;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(measure, WithRecode)

BOOST_AUTO_TEST_CASE(the_interval_uses_the_ranks_of_the_sign_test_tables) {
  for (const auto& [count, lowest_rank] : {std::pair{1, 1}, {5, 1}, {6, 1}, {9, 2}, {12, 3}, {20, 6}, {100, 40}}) {
    std::vector<double> samples(count);
    std::iota(samples.rbegin(), samples.rend(), 1);
    const MedianEstimate estimate = estimate_median(samples);
    BOOST_TEST(estimate.median == (count + 1) / 2.0);
    BOOST_TEST(estimate.low == lowest_rank);
    BOOST_TEST(estimate.high == count + 1 - lowest_rank);
  }
}

BOOST_AUTO_TEST_CASE(repeating_stops_on_precision_budget_or_count_and_ends_with_a_check) {
  const Policy policy{.min_repetitions = 3, .max_repetitions = 10, .budget = 1e6, .precision = 0.01};
  BOOST_TEST(turns_for({1.0}, policy) == "vttttttcp");
  BOOST_TEST(turns_for({1.0, 2.0}, policy) == "vtttttttttcp");
  BOOST_TEST(turns_for({1.0, 2.0}, {3, 10, 0, 0.01}) == "vttcp");
  BOOST_TEST(turns_for({1.0}, {1, 1, 0, 0}) == "vcp");
  // A worker gets its policy as JSON.
  const Json without_phases = Policy{.min_repetitions = 1, .max_repetitions = 1, .phases = false};
  BOOST_TEST(turns_for({1.0}, without_phases.get<Policy>()) == "vc");
  // A slow verifying run gets the first repetition checked, which ends the case only if it spends the budget.
  BOOST_TEST(turns_for({1.0}, {1, 3, 1e-12, 0}) == "vcp");
  BOOST_TEST(turns_for({1e7}, {1, 3, 1e6, 0}) == "vctcp");
  BOOST_TEST(turns_for({1.0}, {1, 3, 1e6, 0}) == "vttcp");
}

BOOST_AUTO_TEST_CASE(a_disturbed_case_is_repeated_and_marked_if_it_stays_so) {
  const auto measure = [](const std::vector<double>& seconds, const std::string& turns) {
    std::string log;
    Measurement measurement(std::make_unique<ScriptedRunner>(seconds, log), {.min_repetitions = 3, .attempts = 2});
    std::optional<Result> result;
    while (!result) result = measurement.take_turn();
    BOOST_TEST(log == turns);
    return std::pair(result->seconds(), result->disturbed);
  };
  using Seconds = std::vector<double>;
  BOOST_TEST((measure({2, 9, 2}, "vttcp") == std::pair(Seconds{2, 9, 2}, false)));
  BOOST_TEST((measure({9, 9, 2, 1, 1, 1}, "vttcttcp") == std::pair(Seconds{1, 1, 1}, false)));
  BOOST_TEST((measure({9, 9, 9, 8, 8, 2}, "vttcttcp") == std::pair(Seconds{8, 8, 2}, true)));
}

BOOST_AUTO_TEST_CASE(a_repetition_is_disturbed_by_a_tenth_of_its_time_and_half_a_millisecond) {
  BOOST_TEST(is_disturbed(Sample{.seconds = 1, .lost_seconds = 0.11}));
  BOOST_TEST(!is_disturbed(Sample{.seconds = 1, .lost_seconds = 0.09}));
  BOOST_TEST(is_disturbed(Sample{.seconds = 1e-3, .lost_seconds = 0.6e-3}));
  BOOST_TEST(!is_disturbed(Sample{.seconds = 1e-3, .lost_seconds = 0.4e-3}));
}

BOOST_AUTO_TEST_CASE(steal_is_read_for_the_cores_that_are_asked_for) {
  const ScratchFolder scratch;
  // The columns of proc(5), in hundredths of a second: user, nice, system, idle, iowait, irq, softirq, steal, guest.
  write_atomically(scratch.path() / "stat",
                   "cpu  9 9 9 9 9 9 9 9 9 9\ncpu0 7 7 7 7 7 7 7 7 7 7\ncpu1 100 20 3 5000 600 1 1 40 9 9\n"
                   "cpu10 75 0 0 0 0 0 0 10 0 0\nintr 1 2 3\n");
  cpu_set_t cores{};
  CPU_SET(1, &cores);
  CPU_SET(10, &cores);
  const CoreTimes times = read_core_times(cores, scratch.path() / "stat");
  BOOST_TEST(times.busy == 2, boost::test_tools::tolerance(1e-9));
  BOOST_TEST(times.stolen == 0.5, boost::test_tools::tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(the_slowest_path_binds) {
  const Ceilings ceilings{{"host_copy_one", 10}, {"host_copy_all", 40},  {"host_read_all", 100}, {"host_to_device", 50},
                          {"both_ways", 40},     {"device_to_host", 50}, {"launch_latency", 0.5}};
  const auto binding = [&](const std::string& id, const Traffic& traffic) {
    const Floor floor = find_floor(parse(id), traffic, ceilings).value_or(Floor{});
    return floor.ceiling + " " + std::to_string(floor.seconds);
  };
  const std::string omp = "recode:omp:tuned:resident:generated:threads=4";
  const std::string cuda = "recode:cuda:tuned:end-to-end:generated";
  BOOST_TEST(binding("recode:seq:tuned:resident:generated", {80, 80}) == "host_copy_one 8.000000");
  BOOST_TEST(binding(omp, {80, 80}) == "host_copy_all 2.000000");
  BOOST_TEST(binding(omp, {80, 1}) == "host_read_all 0.800000");
  BOOST_TEST(binding(cuda, {.to_device = 80, .from_device = 80}) == "both_ways 2.000000");
  BOOST_TEST(binding(cuda, {.to_device = 200, .from_device = 80}) == "host_to_device 4.000000");
  BOOST_TEST(binding(cuda, {.to_device = 1, .from_device = 1}) == "launch_latency 0.500000");
}

BOOST_AUTO_TEST_CASE(every_id_is_distinct_and_parses_back) {
  const Selection selection = parse_settings(
      workloads[0]->description(), {"scope=resident,end-to-end,cold", "dataset=generated,wikispeedia*3,input/a.csv",
                                    "skew=0,0.85", "threads=all,3", "field=a:b c", "buffer=auto,5000", "map=4GB"});
  std::set<std::string> ids;
  for (const Case& c : expand(*workloads[0], selection, Scale::paper)) {
    BOOST_TEST(ids.insert(c.id()).second);
    const Case parsed = parse(c.id());
    BOOST_TEST((parsed.values == c.values && parsed.variant == c.variant && parsed.scope == c.scope), c.id());
  }
  BOOST_TEST(ids.contains("recode:omp:tuned:cold:generated:column=4GiB:map=4GB:skew=0.85:threads=3"));
  BOOST_TEST(ids.contains("recode:seq:paper:resident:wikispeedia*3"));
}

BOOST_AUTO_TEST_CASE(an_axis_that_is_not_declared_throws) {
  const Case c = parse("recode:seq:tuned:resident:generated");
  BOOST_TEST(c.number("buffer") == 0);  // declared, but not for this variant
  BOOST_CHECK_THROW(c.number("colum"), std::logic_error);
  BOOST_CHECK_THROW(c.word("feild"), std::logic_error);
}

BOOST_AUTO_TEST_CASE(bad_ids_are_refused) {
  BOOST_TEST(refuses([&] { parse("recode:seq"); }, "is no case id"));
  BOOST_TEST(refuses([&] { parse("recode:seq:tuned:resident:generated:threads=2"); }, "unknown axis of this case"));
  BOOST_TEST(refuses([&] { parse("recode:cuda:cupy:cold:generated"); }, "does not offer the scope cold"));
  BOOST_TEST(refuses([&] { parse("recode:seq:tuned:resident:generated:bits=33"); }, "from 1 to 32, not '33'"));
  BOOST_TEST(refuses([&] { parse("recode:seq:tuned:resident:generated*2"); }, "cannot be repeated"));
}

BOOST_AUTO_TEST_CASE(an_outside_output_passes_only_as_the_right_tensor) {
  const ScratchFolder scratch;
  const Case c = parse("recode:seq:tuned:cold:generated:column=400:map=40");
  const auto input = workloads[0]->load(c, {.scratch = scratch.path()});
  input->write_files(c, scratch.path());
  const MappedFile map(scratch.path() / "map.u32");
  const MappedFile references(scratch.path() / "column.u32");
  std::vector<std::uint32_t> column;
  for (const std::uint32_t reference : references.as<std::uint32_t>())
    column.push_back(map.as<std::uint32_t>()[reference]);

  const std::filesystem::path output = scratch.path() / "output";
  const auto is_wrong = [&](const std::string& cause) {
    const Check check = input->check_file(c, output);
    return check.state == Check::State::wrong && check.note.find(cause) != std::string::npos;
  };
  const auto write = [&](const char* name, const auto& array) {
    datasets::write_scratch_tensors(output, {{name, datasets::tensor_of(array)}});
  };
  write("column", column);
  BOOST_TEST((input->check_file(c, output).state == Check::State::done));
  std::filesystem::resize_file(output, std::filesystem::file_size(output) - 1);
  BOOST_TEST(is_wrong("cut short"));
  write("other", column);
  BOOST_TEST(is_wrong("no tensor 'column'"));
  write("column", std::vector<float>(100));
  BOOST_TEST(is_wrong("of type U32"));
  write("column", std::span(column).first(99));
  BOOST_TEST(is_wrong("396 bytes, not 400"));
  column[7] ^= 1;
  write("column", column);
  BOOST_TEST(is_wrong("position 7"));
}

BOOST_AUTO_TEST_CASE(cases_that_do_not_fit_the_gpu_together_take_turns) {
  const Admission admission({{"gpu_obstacle", ""}, {"gpu", {{"free_bytes", 1.5e9}}}}, {});
  const std::string resident = "recode:cuda:tuned:resident:generated:column=";
  BOOST_TEST(admission.obstacle(parse(resident + "256MiB")) == "");
  BOOST_TEST(admission.obstacle(parse(resident + "1GiB")).starts_with("needs 2.24 GiB of GPU memory"));
  BOOST_TEST(admission.obstacle(parse("recode:cuda:tuned:end-to-end:generated:column=1GiB")) == "");
  BOOST_TEST(admission.batches({parse(resident + "256MiB"), parse(resident + "256MiB:lookup=cache")}).size() == 2);
  BOOST_TEST(admission.batches({parse(resident + "1MiB"), parse(resident + "1MiB:lookup=cache")}).size() == 1);
}

BOOST_AUTO_TEST_SUITE_END()
