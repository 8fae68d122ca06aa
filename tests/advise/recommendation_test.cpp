// Forecasts and recommendations, on times that follow a known rule.
#include "harness/advise/recommendation.hpp"

#include "harness/advise/recommendation_text.hpp"
#include "harness/runtime/random.hpp"
#include "tests/support.hpp"

using namespace breakeven;
using boost::test_tools::tolerance;

namespace {

constexpr Setup command{Scope::command};

MedianEstimate within(double share, double value) { return {value, value * (1 - share), value * (1 + share)}; }

/// The CPU does a gigabyte a second. The GPU needs half a second to start, and then does four.
Trial trial_at(double size, double cpu_noise = 1, double gpu_noise = 1) {
  const auto timing = [&](Backend backend, double seconds) {
    return Timing{.backend = backend, .setup = command, .seconds = within(0.02, seconds), .host_bytes = 1e8 + size / 2};
  };
  return {
      .size = size,
      .timings = {timing(Backend::omp, cpu_noise * size / 1e9), timing(Backend::cuda, gpu_noise * (0.5 + size / 4e9))}};
}

Trial forecast_from(const Trials& trials, double size) { return forecast(trials_of(trials, command), command, size); }

/// An hour on the CPU, and a quarter of that on the GPU.
Recommendation job_priced(std::optional<double> cpu, std::optional<double> gpu) {
  return {.setup = command,
          .size = 1e12,
          .largest_measured = 1e9,
          .cpu = {.seconds = within(0.1, 3600), .host_capacity = 0x1p33, .price = cpu},
          .gpu = {.seconds = within(0.1, 900), .host_capacity = 0x1p33, .device_capacity = 0x1p30, .price = gpu}};
}

std::string sentence_of(const Recommendation& job) { return recommendation_json(job).at("sentence"); }

}  // namespace

BOOST_AUTO_TEST_SUITE(recommendation)

BOOST_AUTO_TEST_CASE(a_forecast_keeps_fixed_costs_fixed) {
  const Trials trials{trial_at(1e6), trial_at(1e8), trial_at(1e9)};
  for (const double size : {1e6, 5e7, 1e9, 5e11}) {
    const Trial job = forecast_from(trials, size);
    BOOST_TEST(job.fastest_cpu(command)->seconds.median == size / 1e9, tolerance(1e-9));
    BOOST_TEST(job.fastest(command, Backend::cuda)->seconds.median == 0.5 + size / 4e9, tolerance(1e-9));
    BOOST_TEST(job.fastest_cpu(command)->host_bytes == 1e8 + size / 2, tolerance(1e-9));
  }
}

BOOST_AUTO_TEST_CASE(the_interval_holds_the_true_time_whatever_the_noise_within_the_measured_ones) {
  const CounterRandom random(29);
  for (std::uint64_t round = 0, draws = 0; round < 500; ++round) {
    const auto noise = [&] { return 0.981 + static_cast<double>(random.below(380, draws++)) / 10000; };
    const double top = 1e6 * static_cast<double>(1 + random.below(1000, draws++));
    Trials trials;
    for (const double size : {top / 8, top / 1.1, top}) trials.push_back(trial_at(size, noise(), noise()));
    const MedianEstimate gpu = forecast_from(trials, 16 * top).fastest(command, Backend::cuda)->seconds;
    const double truth = 0.5 + 16 * top / 4e9;
    BOOST_TEST_REQUIRE((gpu.low <= truth && truth <= gpu.high));
    BOOST_TEST_REQUIRE((gpu.low <= gpu.median && gpu.median <= gpu.high));
    BOOST_TEST_REQUIRE(gpu.median > trials.back().timings.back().seconds.median);
  }
}

BOOST_AUTO_TEST_CASE(sizes_that_are_close_together_give_no_extrapolation) {
  const Trials trials{trial_at(1e6), trial_at(1.1e6)};
  BOOST_TEST(can_forecast(trials_of(trials, command), 1.1e6));
  BOOST_TEST(!can_forecast(trials_of(trials, command), 2e6));
  BOOST_TEST(extrapolation_doubt(0.5, 1.5) == 1);
  BOOST_TEST(extrapolation_doubt(256, 1.5) == 2.25, tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(a_side_must_outgrow_its_start_to_show_its_speed) {
  const Trials small{trial_at(1e6), trial_at(1e8)};
  BOOST_TEST(has_outgrown_start(trials_of(small, command), command, Backend::omp));
  BOOST_TEST(!has_outgrown_start(trials_of(small, command), command, Backend::cuda));
  const Trials large{trial_at(1e6), trial_at(3e9)};
  BOOST_TEST(has_outgrown_start(trials_of(large, command), command, Backend::cuda));
}

BOOST_AUTO_TEST_CASE(a_time_that_levels_off_is_forecast_so_and_its_memory_is_not) {
  const Trials trials{trial_at(1e8), trial_at(1e9)};
  const auto growth = [](Backend side, double size) { return side == Backend::cuda ? size : std::min(size, 2e9); };
  const Trial job = forecast(trials_of(trials, command), command, 16e9, growth);
  BOOST_TEST(job.fastest_cpu(command)->seconds.median == 2, tolerance(1e-9));
  BOOST_TEST(job.fastest_cpu(command)->host_bytes == 8.1e9, tolerance(1e-9));
  BOOST_TEST(job.fastest(command, Backend::cuda)->seconds.median == 4.5, tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(a_format_adds_its_cost_for_each_sample_or_saves_its_share) {
  const MedianEstimate plain_job{10, 10, 10};
  BOOST_TEST((ReadingTimes{{3, 3, 3}, {1, 1, 1}}.apply(plain_job, 20).median == 50));
  BOOST_TEST((ReadingTimes{{1, 1, 1}, {4, 4, 4}}.apply(plain_job, 20).median == 2.5));
}

BOOST_AUTO_TEST_CASE(the_prices_decide) {
  const Recommendation dear = job_priced(0.7, 4);
  BOOST_TEST(sentence_of(dear) ==
             "Use the CPU: this job costs 0.700 on it and 1.00 on the GPU, as the GPU is 4.00 times as fast and the "
             "GPU's hour costs 5.71 times as much.");
  BOOST_TEST(dear.break_even_price().value().median == 2.8, tolerance(1e-9));
  BOOST_TEST(dear.break_even_price().value().low == 2.8 * 0.9 / 1.1, tolerance(1e-9));
  BOOST_TEST(
      sentence_of(job_priced(0.7, 2)).starts_with("Use the GPU: this job costs 0.500 on it and 0.700 on the CPU"));
  BOOST_TEST(sentence_of(job_priced(0.7, 2.7)).starts_with("Probably use the GPU"));
  BOOST_TEST(sentence_of(job_priced({}, {})) ==
             "Use the GPU: this job takes 15 min 0 s on it and 60 min 0 s on the CPU.");
}

BOOST_AUTO_TEST_CASE(a_slow_disk_takes_the_lead_away) {
  Recommendation job = job_priced({}, {});
  for (Outlook* side : {&job.cpu, &job.gpu}) {
    side->wait_for_disk(9000);
    side->wait_for_disk(10);
  }
  BOOST_TEST(sentence_of(job) == "Use the CPU: this job takes at least 2.50 h on either, as both wait for the disk.");

  job = job_priced(1, 2);
  job.gpu.wait_for_disk(2700);
  BOOST_TEST(sentence_of(job).starts_with("Use the CPU: this job costs 1.00 on it and at least 1.50 on the GPU"));
}

BOOST_AUTO_TEST_CASE(a_job_that_does_not_fit_says_so) {
  Recommendation job = job_priced(1, 1);
  job.gpu.host_bytes = 0x1p36;
  BOOST_TEST(sentence_of(job).starts_with("Use the GPU: "));
  BOOST_TEST(sentence_of(job).ends_with("; it needs about 64.0 GiB of main memory, where this machine has 8.00 GiB."));
  job.gpu.device_bytes = 0x1p31;
  BOOST_TEST(sentence_of(job) ==
             "Use the CPU: this job needs about 2.00 GiB of the GPU's memory, where 1.00 GiB is free.");
  BOOST_TEST(recommendation_json(job).at("gpu").at("fits") == false);
}

BOOST_AUTO_TEST_SUITE_END()
