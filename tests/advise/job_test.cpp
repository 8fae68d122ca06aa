// What a workload's own traits do to the recommendation for a job.
#include "harness/advise/job.hpp"

#include "harness/os/disk_speed.hpp"
#include "harness/os/files.hpp"
#include "impls/ssi/bench/workload.hpp"
#include "impls/tfidf/bench/workload.hpp"
#include "tests/support.hpp"

using namespace breakeven;

namespace {

Trial command_trial(double size, double on_cpu, double on_gpu, const Traffic& traffic = {}) {
  Trial trial{.size = size};
  for (const auto& [backend, seconds] : {std::pair(Backend::omp, on_cpu), std::pair(Backend::cuda, on_gpu)}) {
    trial.timings.push_back({.backend = backend,
                             .setup = {Scope::command},
                             .seconds = {seconds, seconds, seconds},
                             .work = {.traffic = traffic}});
  }
  return trial;
}

/// The upper end of the CPU's interval over its median, at 16 times the largest of two exact trials.
double doubt_of(const Workload& workload, const Names& settings, Setup setup) {
  const WorkloadTestbed testbed(workload, settings, {}, {{"gpu_obstacle", "none is needed"}}, nullptr, 0);
  Trials trials;
  for (const double size : {1000.0, 8000.0}) {
    Trial& trial = trials.emplace_back(Trial{.size = size});
    for (const Backend backend : {Backend::omp, Backend::cuda})
      trial.timings.push_back({.backend = backend, .setup = setup, .seconds = {size, size, size}});
  }
  const JobRequest request{.size = 16 * 8000, .scope = setup.scope};
  const auto job = std::get<Recommendation>(recommend(request, trials, testbed, {1e12, 1e12, 1e12}));
  return job.cpu.seconds.high / job.cpu.seconds.median;
}

Recommendation training_job(const Trials& trials, double size) {
  const auto workload = ssi::make_workload();
  const WorkloadTestbed testbed(*workload, {}, {}, {{"gpu_obstacle", "none is needed"}}, nullptr, 0);
  const JobRequest request{.size = size, .prices = {.cpu = 1, .gpu = 4}};
  return std::get<Recommendation>(recommend(request, trials, testbed, {1e15, 1e15, 1e15}));
}

/// Its two trials take 10 microseconds a document on the GPU, and ten times that on the CPU.
Recommendation training_job(double largest_measured, double size) {
  Trials trials;
  for (const double documents : {largest_measured / 4, largest_measured})
    trials.push_back(command_trial(documents, documents / 1e4, documents / 1e5));
  return training_job(trials, size);
}

/// A job of 1,000 GB, whose trials take 1 s a GB on the CPU and 0.1 s on the GPU, and print or save twice their input.
Recommendation writing_job(double dirty_pages, double Traffic::*output = &Traffic::file_write) {
  const auto workload = tfidf::make_workload();
  const WorkloadTestbed testbed(*workload, {}, {}, {{"gpu_obstacle", "none is needed"}}, nullptr, 0);
  Trials trials;
  for (const double size : {1e8, 1e9}) {
    Traffic moved{.file_read = size};
    moved.*output = 2 * size;
    trials.push_back(command_trial(size, size / 1e9, size / 1e10, moved));
  }
  const JobRequest request{.size = 1e12, .write_speed = 1e9};
  return std::get<Recommendation>(recommend(request, trials, testbed, {1e15, 1e15, dirty_pages}));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(advised_job)

BOOST_AUTO_TEST_CASE(only_a_command_that_trains_gets_the_wider_interval, *boost::unit_test::tolerance(1e-9)) {
  const auto trainer = ssi::make_workload();
  BOOST_TEST(doubt_of(*trainer, {}, {Scope::command}) == 2.5);
  BOOST_TEST(doubt_of(*trainer, {"scope=command"}, {Scope::command}) == 2.5);
  BOOST_TEST(doubt_of(*trainer, {}, {Scope::resident}) == 1.5);
  BOOST_TEST(doubt_of(*tfidf::make_workload(), {}, {Scope::command}) == 1.5);
}

BOOST_AUTO_TEST_CASE(only_reading_grows_once_training_has_levelled_off, *boost::unit_test::tolerance(1e-9)) {
  const Recommendation below = training_job(20'000, 100'000);
  BOOST_TEST(below.cpu.seconds.median == 10.0);
  BOOST_TEST(below.gpu.seconds.median == 1.0);
  BOOST_TEST(below.takes_gpu());

  // The CPU is 12.6 s behind at 140,000 documents, and stays so.
  const Recommendation beyond = training_job(20'000, 2e6);
  BOOST_TEST(beyond.cpu.seconds.median == 32.6);
  BOOST_TEST(beyond.gpu.seconds.median == 20.0);
  BOOST_TEST(!beyond.takes_gpu());

  BOOST_TEST(training_job(400'000, 300'000).cpu.seconds.median == 30.0);
  BOOST_TEST(training_job(400'000, 2e6).cpu.seconds.median == 56.0);
}

// These times were measured on an H200 and 16 threads. A straight line gives the CPU 94 s, and so favours the GPU.
BOOST_AUTO_TEST_CASE(a_forecast_of_training_comes_near_the_real_commands) {
  const Recommendation job = training_job(
      {command_trial(4096, 0.493, 0.331), command_trial(16'384, 2.515, 0.741), command_trial(32'768, 5.675, 1.082)},
      524'288);
  for (const auto& [forecast, real] : {std::pair(job.cpu.seconds, 25.1), std::pair(job.gpu.seconds, 13.6)}) {
    BOOST_TEST(forecast.median < 1.5 * real);
    BOOST_TEST(forecast.median > real / 1.5);
  }
  BOOST_TEST(!job.takes_gpu());
}

BOOST_AUTO_TEST_CASE(output_that_the_cache_cannot_hold_waits_for_the_disk, *boost::unit_test::tolerance(1e-9)) {
  const Recommendation cached = writing_job(2.1e12);
  BOOST_TEST(cached.cpu.seconds.median == 1000.0);
  BOOST_TEST(cached.gpu.seconds.median == 100.0);
  BOOST_TEST(!cached.write_speed.has_value());
  BOOST_TEST(cached.takes_gpu());

  const Recommendation half = writing_job(1.5e12);
  BOOST_TEST(half.cpu.seconds.median == 1000.0);
  BOOST_TEST(half.gpu.seconds.median == 500.0);

  const Recommendation waiting = writing_job(1e11);
  BOOST_TEST(waiting.cpu.seconds.median == 1900.0);
  BOOST_TEST(waiting.gpu.seconds.median == 1900.0);
  BOOST_TEST(!waiting.takes_gpu());
}

BOOST_AUTO_TEST_CASE(a_saved_file_waits_for_the_disk_however_large_the_cache, *boost::unit_test::tolerance(1e-9)) {
  for (const double dirty_pages : {1e11, 2.1e12}) {
    const Recommendation job = writing_job(dirty_pages, &Traffic::file_sync);
    BOOST_TEST(job.cpu.seconds.median == 2000.0);
    BOOST_TEST(job.gpu.seconds.median == 2000.0);
  }
}

BOOST_AUTO_TEST_CASE(measuring_a_disk_leaves_nothing_on_it) {
  const ScratchFolder folder;
  BOOST_TEST(measure_write_speed(folder.path(), 0.01).value_or(0) > 0);
  BOOST_TEST(std::filesystem::is_empty(folder.path()));
  write_atomically(folder.path() / "no folder", "");
  BOOST_TEST(!measure_write_speed(folder.path() / "no folder", 0.01).has_value());
}

BOOST_AUTO_TEST_SUITE_END()
