// What a workload's own traits do to the recommendation for a job.
#include "harness/advise/job.hpp"

#include "impls/ssi/bench/workload.hpp"
#include "impls/tfidf/bench/workload.hpp"
#include "tests/support.hpp"

using namespace breakeven;

namespace {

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
  const auto job = std::get<Recommendation>(recommend(request, trials, testbed, {1e12, 1e12}));
  return job.cpu.seconds.high / job.cpu.seconds.median;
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

BOOST_AUTO_TEST_SUITE_END()
