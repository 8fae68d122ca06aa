// The search and its verdicts, on simulated machines whose break-even is known.
#include "harness/advise/search.hpp"

#include <cmath>
#include <span>

#include "harness/advise/criteria.hpp"
#include "harness/runtime/random.hpp"
#include "tests/support.hpp"

using namespace breakeven;

namespace {

using enum BreakEven::Kind;

constexpr Setup resident{Scope::resident};
constexpr Setup pinned{Scope::end_to_end};
constexpr Setup pageable{Scope::end_to_end, true};
constexpr Setup cold{Scope::cold};

MedianEstimate about(double seconds, double doubt = 0.03) {
  return {seconds, seconds * (1 - doubt), seconds * (1 + doubt)};
}

/// The GPU takes a second at each of the sizes 10, 20, 30 and so on.
BreakEven against(const std::vector<double>& cpu_seconds) {
  std::vector<SizePoint> points;
  points.reserve(cpu_seconds.size());
  for (const double seconds : cpu_seconds)
    points.push_back({10.0 * static_cast<double>(points.size() + 1), about(seconds), about(1)});
  return find_break_even(points);
}

/// The CPU does 10 GB/s. The GPU has a fixed cost and a rate for each setup.
class Simulation final : public Testbed {
 public:
  struct Gpu {
    Setup setup;
    double fixed_seconds;
    double rate;

    double break_even() const { return fixed_seconds / (1 / cpu_rate - 1 / rate); }
  };
  static constexpr double cpu_rate = 10e9;

  Simulation(std::vector<Gpu> gpus, std::uint64_t seed) : gpus_(std::move(gpus)), random_(seed) {}

  std::optional<Trial> measure(double size, const Scopes& scopes) override {
    if (size > largest_size()) return std::nullopt;
    Trial trial{size};
    const double start = clock_;
    clock_ += 0.6 + size / 1e9;  // a process, and the input
    if (size == slow_size) clock_ += 12;
    const auto add = [&](Backend backend, Setup setup, double seconds) {
      const double noise = 0.95 + static_cast<double>(random_.below(100, draws_++)) / 1000;
      trial.timings.push_back({"", backend, setup, about(seconds * noise)});
      clock_ += std::max(0.05, 4 * seconds);
    };
    for (const Gpu& gpu : gpus_) {
      if (!contains(scopes, gpu.setup.scope)) continue;
      add(Backend::cuda, gpu.setup, gpu.fixed_seconds + size / gpu.rate);
      if (!gpu.setup.is_pageable) add(Backend::omp, gpu.setup, size / cpu_rate);
    }
    spans.emplace_back(start, clock_);
    return trial;
  }

  std::optional<double> whole_size() const override { return whole; }
  double largest_size() const override { return 0x1p30; }
  double now() const override { return clock_; }

  Trials search(double deadline = 58) {
    return search_sizes(*this, {Scope::resident, Scope::end_to_end, Scope::cold}, 4096, deadline);
  }

  std::optional<double> whole;
  /// A trial of this size stalls, as with a slow variant that larger sizes do without.
  double slow_size = 0;
  /// When each trial started and ended.
  std::vector<std::pair<double, double>> spans;

 private:
  std::vector<Gpu> gpus_;
  CounterRandom random_;
  std::uint64_t draws_ = 0;
  double clock_ = 0;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(advise)

BOOST_AUTO_TEST_CASE(the_break_even_lies_where_the_times_cross) {
  const BreakEven found = against({0.5, 0.8, 1.6, 3});
  BOOST_TEST((found.kind == from));
  BOOST_TEST(found.size == 22.5, boost::test_tools::tolerance(1e-9));
  BOOST_TEST((found.low == 20 && found.high == 30));
}

BOOST_AUTO_TEST_CASE(sizes_too_close_to_call_widen_the_interval) {
  const BreakEven found = against({0.5, 1.02, 0.99, 1.03, 2});
  BOOST_TEST((found.kind == from && found.low == 10 && found.high == 50));
  BOOST_TEST((found.size > 30 && found.size < 40));
}

BOOST_AUTO_TEST_CASE(a_gpu_may_win_never_always_or_only_in_between) {
  BOOST_TEST((against({0.5, 1.04}).kind == never));
  BOOST_TEST((against({1.2, 1.04, 2}).kind == always));
  const BreakEven level_at_first = against({1.04, 2});
  BOOST_TEST((level_at_first.kind == from && level_at_first.size == 10));
  BOOST_TEST((level_at_first.low == 0 && level_at_first.high == 20));
  const BreakEven found = against({0.5, 2, 2, 0.9});
  BOOST_TEST((found.kind == sometimes && found.low == 20 && found.high == 30));
}

BOOST_AUTO_TEST_CASE(the_search_comes_within_a_factor_of_two_in_its_minute) {
  int covered = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const double fixed = 2e-6 * std::pow(2.0, static_cast<double>(seed) / 20);
    const std::vector<Simulation::Gpu> gpus{
        {resident, fixed, 500e9}, {pinned, 2 * fixed, 40e9}, {pageable, 3 * fixed, 20e9}, {cold, 0.4, 5e9}};
    Simulation machine(gpus, seed);
    const Trials trials = machine.search();
    BOOST_TEST_CONTEXT("seed " << seed) {
      BOOST_TEST(machine.now() < 60);
      BOOST_TEST((find_break_even(points_of(trials, cold)).kind == never));
      for (const Simulation::Gpu& gpu : std::span(gpus).first(3)) {
        const BreakEven found = find_break_even(points_of(trials, gpu.setup));
        BOOST_TEST((found.kind == from));
        BOOST_TEST(std::abs(std::log2(found.size / gpu.break_even())) < 1);
        if (found.low <= gpu.break_even() && gpu.break_even() <= found.high) ++covered;
      }
    }
  }
  // As between real processes, the noise is wider than each timing's own interval.
  BOOST_TEST(covered >= 0.95 * 3 * 200);
}

BOOST_AUTO_TEST_CASE(a_short_budget_stops_the_climb_and_the_whole_input_is_tried) {
  Simulation machine({{resident, 1e-5, 500e9}, {pinned, 1e-5, 40e9}, {cold, 0.01, 5e9}}, 1);
  machine.whole = 100000;
  const std::vector<SizePoint> points = points_of(machine.search(10), pinned);
  BOOST_TEST(machine.now() < 11);
  BOOST_TEST(points.back().size < 1e8);
  BOOST_TEST(std::ranges::count(points, 100000, &SizePoint::size) == 1);
}

BOOST_AUTO_TEST_CASE(one_slow_trial_does_not_end_the_climb_while_there_is_time) {
  Simulation machine({{resident, 0, 500e9}, {pinned, 0, 40e9}, {cold, 0.4, 5e9}}, 1);
  machine.slow_size = 8 * 4096;
  BOOST_TEST(points_of(machine.search(), pinned).back().size > 1e8);
  BOOST_TEST(machine.now() < 60);
}

BOOST_AUTO_TEST_CASE(no_trial_on_files_is_started_that_would_be_given_up) {
  for (int deadline = 20; deadline < 80; ++deadline) {
    Simulation machine({{cold, 0.1, 2e8}}, 1);
    search_sizes(machine, {Scope::cold}, 4096, deadline, 1024);
    BOOST_TEST(machine.spans.size() >= 3);
    // Half of what is left is kept for removing the files. A forecast may be off by a fifth.
    for (const auto& [start, end] : machine.spans) BOOST_TEST(end - start < 1.2 * (deadline - start) / 2);
  }
}

BOOST_AUTO_TEST_CASE(a_first_trial_that_is_not_all_start_up_is_followed_by_a_small_step) {
  // 4 MiB take 2.3 s in all, and 32 times as much would take 54 s.
  Simulation machine({{cold, 0, 1e7}}, 1);
  search_sizes(machine, {Scope::cold}, 4096, 30, 1024);
  BOOST_TEST(machine.spans.size() >= 2);
  BOOST_TEST(machine.now() < 30);
}

BOOST_AUTO_TEST_CASE(the_five_criteria_have_their_numbers) {
  const Work work{.traffic = {.to_device = 4e9, .from_device = 2e9}};
  const Trial trial{.size = 4e9,
                    .timings = {{"", Backend::seq, resident, about(3)},
                                {"", Backend::omp, resident, about(1), {}, 8},
                                {"", Backend::omp, pinned, about(1), {}, 8},
                                {"", Backend::cuda, resident, about(0.2)},
                                {"", Backend::cuda, pinned, about(0.44), work}}};
  // Up takes 0.4 s and down 0.2 s.
  const Hardware hardware{5e9, {{"host_to_device", 10e9}, {"device_to_host", 10e9}, {"both_ways", 8e9}}};
  const std::vector<std::tuple<std::string, bool, double>> expected{{"parallel", false, 3},
                                                                    {"simd", true, 5},
                                                                    {"transfer", true, 2.5},
                                                                    {"memory", false, 1.2},
                                                                    {"overlap", true, 0.55}};
  const std::vector<Criterion> criteria = judge_criteria({trial}, hardware);
  BOOST_REQUIRE_EQUAL(criteria.size(), expected.size());
  for (std::size_t i = 0; const auto& [name, is_met, value] : expected) {
    BOOST_TEST((criteria[i].name == name && criteria[i].is_met == is_met), name);
    BOOST_TEST(criteria[i++].value == value, boost::test_tools::tolerance(1e-9));
  }
  for (const Criterion& unmeasured : judge_criteria({}, hardware)) BOOST_TEST(!unmeasured.is_met.has_value());
}

BOOST_AUTO_TEST_CASE(no_answer_rests_on_a_disturbed_case) {
  // At the larger size, other work makes two threads seem 100 times slower than one, and so the GPU seems to win.
  const auto trial = [](double size, double omp_seconds, bool is_disturbed) {
    return Trial{.size = size,
                 .timings = {{"", Backend::seq, pinned, about(2)},
                             {"", Backend::omp, pinned, about(omp_seconds), {}, 2, is_disturbed},
                             {"", Backend::cuda, pinned, about(1.5)},
                             {"", Backend::cuda, pageable, about(1.5)}}};
  };
  const Trials trials{trial(10, 1, false), trial(20, 200, true)};
  for (const Setup setup : {pinned, pageable}) {
    BOOST_TEST((find_break_even(points_of(trials, setup)).kind == never));
    BOOST_TEST(disturbed_sizes(trials, setup) == std::vector<double>{20});
  }
  const Criterion parallel = judge_criteria(trials, {}).front();
  BOOST_TEST((parallel.is_disturbed && !parallel.is_met.has_value()));
}

BOOST_AUTO_TEST_SUITE_END()
