#include <hwy/targets.h>

#include "tests/impls/bzip2/host_machine.hpp"
#include "tests/impls/bzip2/properties.hpp"
#include "tests/support.hpp"

namespace breakeven::bzip2 {
namespace {

using namespace properties;

/// The last runs the GPU's steps.
void for_each_engine(const std::function<void(Engine&)>& test) {
  int index = 0;
  for (const auto& engine : {make_engine(), make_engine({.backend = Backend::omp, .threads = 3, .batch_blocks = 4}),
                             make_simulated_engine(3)})
    BOOST_TEST_CONTEXT("engine " << index++) { test(*engine); }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(bzip2_cpu)

BOOST_AUTO_TEST_CASE(what_libbz2_writes) { for_each_engine(reads_what_libbz2_writes); }
BOOST_AUTO_TEST_CASE(streams_and_levels) { for_each_engine(reads_streams_of_any_number_and_level); }
BOOST_AUTO_TEST_CASE(periodic_blocks_and_long_runs) { for_each_engine(reads_periodic_blocks_and_long_runs); }
BOOST_AUTO_TEST_CASE(false_marks) { for_each_engine(passes_over_false_marks); }
BOOST_AUTO_TEST_CASE(damage_is_named) { for_each_engine(names_each_damage); }

BOOST_AUTO_TEST_CASE(what_only_other_compressors_write) {
  for_each_engine([](Engine& engine) { reads_what_only_other_compressors_write(engine, 200); });
}

BOOST_AUTO_TEST_CASE(changed_files) {
  for_each_engine([](Engine& engine) { judges_changed_files_as_libbz2_does(engine, 500); });
}

BOOST_AUTO_TEST_CASE(steps_of_any_size) {
  for_each_engine([](Engine& engine) { takes_input_and_room_in_any_steps(engine, 10); });
}

BOOST_AUTO_TEST_CASE(every_instruction_set) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) BOOST_TEST_CONTEXT(hwy::TargetName(target)) {
      hwy::SetSupportedTargetsForTest(target);
      reads_what_only_other_compressors_write(*make_engine(), 60);
    }
  hwy::SetSupportedTargetsForTest(0);
}

BOOST_AUTO_TEST_CASE(bad_options_are_refused) {
  BOOST_TEST(testing::refuses([] { make_engine({.backend = Backend::mpi}); }, "no mpi backend"));
  BOOST_TEST(testing::refuses([] { make_engine({.backend = Backend::omp, .threads = -1}); }, "negative"));
  BOOST_TEST(testing::refuses([] { make_engine({.batch_blocks = 1 << 20}); }, "at most 65536 blocks"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::bzip2
