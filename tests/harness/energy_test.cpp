// The arithmetic of --energy, on a made-up counter that moves ten times a second.
#include "harness/measure/timing/energy.hpp"

#include <cmath>

#include "harness/runtime/random.hpp"
#include "tests/support.hpp"

using namespace breakeven;
using boost::test_tools::tolerance;

namespace {

/// Of a GPU that draws 300 W, every 5 ms. Its sensor says 10% more.
std::vector<EnergyReading> readings_from(double start, std::size_t count) {
  std::vector<EnergyReading> readings;
  for (std::size_t i = 0; i < count; ++i) {
    const double time = start + 0.005 * static_cast<double>(i);
    readings.push_back({time, 1e6 + 300 * std::floor(time * 10) / 10, 330});
  }
  return readings;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(energy)

BOOST_AUTO_TEST_CASE(the_power_does_not_depend_on_where_the_counter_steps) {
  const CounterRandom random(3);
  for (std::uint64_t round = 0; round < 100; ++round) {
    const double start = static_cast<double>(random.below(1000, round)) / 1000;
    const MeanPower power = mean_power(readings_from(start, 290 + round % 20)).value();
    BOOST_TEST(power.by_counter == 300, tolerance(0.005));
    BOOST_TEST(power.by_sensor == 330, tolerance(1e-9));
  }
}

BOOST_AUTO_TEST_CASE(one_step_gives_no_power) { BOOST_TEST(!mean_power(readings_from(0.051, 20)).has_value()); }

BOOST_AUTO_TEST_CASE(the_time_between_repetitions_is_not_charged) {
  // Ten runs of 0.1 s at 300 W, and a second between them at 100 W.
  BOOST_TEST(joules_a_run({.count = 10, .timed_seconds = 1, .all_seconds = 2}, 200, 100) == 30, tolerance(1e-9));
}

BOOST_AUTO_TEST_SUITE_END()
