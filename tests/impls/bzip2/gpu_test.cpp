#include "datasets/io/bzip2_writer.hpp"
#include "harness/os/files.hpp"
#include "harness/runtime/cuda.hpp"
#include "tests/impls/bzip2/properties.hpp"
#include "tests/support.hpp"

namespace breakeven::bzip2 {
namespace {

using namespace properties;

void for_each_batch_size(const std::function<void(Engine&)>& test) {
  for (const std::size_t blocks : {0, 3}) BOOST_TEST_CONTEXT("batches of " << blocks) {
      test(*make_engine({.backend = Backend::cuda, .batch_blocks = blocks}));
    }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(bzip2_gpu)

BOOST_AUTO_TEST_CASE(streams_and_levels) { for_each_batch_size(reads_streams_of_any_number_and_level); }
BOOST_AUTO_TEST_CASE(false_marks) { for_each_batch_size(passes_over_false_marks); }

BOOST_AUTO_TEST_CASE(what_only_other_compressors_write) {
  reads_what_only_other_compressors_write(*make_engine({.backend = Backend::cuda}), 60);
}

BOOST_AUTO_TEST_CASE(changed_files) {
  judges_changed_files_as_libbz2_does(*make_engine({.backend = Backend::cuda}), 100);
}

BOOST_AUTO_TEST_CASE(steps_of_any_size) {
  for_each_batch_size([](Engine& engine) { takes_input_and_room_in_any_steps(engine, 2); });
}

BOOST_AUTO_TEST_CASE(input_and_output_may_lie_on_the_gpu_at_any_address) {
  const std::string text = prose(250'000);
  const std::string file = datasets::bzip2_stream(text, 1);
  const auto engine = make_engine({.backend = Backend::cuda});
  const Stream stream;
  for (const std::size_t misalignment : {0, 1, 2, 3, 7}) {
    // Each is exactly as large as its contents, so that compute-sanitizer sees any access beyond them.
    const DeviceBuffer input(misalignment + file.size());
    const DeviceBuffer output(misalignment + text.size());
    copy_async(input.data() + misalignment, file.data(), file.size(), stream.get());
    BOOST_TEST(engine->decompress({input.data() + misalignment, file.size()},
                                  {output.data<char>() + misalignment, text.size()}, stream.get()) == text.size());
    std::string copy(text.size(), '\0');
    copy_async(copy.data(), output.data() + misalignment, copy.size(), stream.get());
    synchronize(stream.get());
    BOOST_TEST((copy == text));
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(bzip2_gpu_large)

BOOST_AUTO_TEST_CASE(what_libbz2_writes) { for_each_batch_size(reads_what_libbz2_writes); }
BOOST_AUTO_TEST_CASE(periodic_blocks_and_long_runs) { for_each_batch_size(reads_periodic_blocks_and_long_runs); }
BOOST_AUTO_TEST_CASE(damage_is_named) { for_each_batch_size(names_each_damage); }

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::bzip2
