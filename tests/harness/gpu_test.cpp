#include "harness/runtime/pipeline.hpp"

#include <numeric>

#include "harness/runtime/cuda/scan.hpp"
#include "harness/runtime/parallel.hpp"
#include "harness/runtime/random.hpp"
#include "tests/support.hpp"

using namespace breakeven;

namespace {

const PhaseLabel stage{"test", "stage"};
const PhaseLabel upload{"test", "upload"};
const PhaseLabel download{"test", "download"};
const PhaseLabel unstage{"test", "unstage"};

constexpr std::size_t chunk_bytes = 5000;
constexpr std::size_t total_bytes = 200 * chunk_bytes + 17;

struct Copy {
  Copy() {
    for (std::size_t i = 0; i < total_bytes; ++i) input.data()[i] = static_cast<std::byte>(CounterRandom(1)(i));
  }

  /// Sends the input through the GPU unchanged.
  StagedPipeline::Job job(bool stage_input, bool stage_output) const {
    std::fill_n(output.data(), total_bytes, std::byte{0});
    const auto locate = [this](std::size_t index) {
      const std::size_t first = index * chunk_bytes;
      const std::size_t size = std::min(chunk_bytes, total_bytes - first);
      return StagedPipeline::Chunk{input.bytes().subspan(first, size), output.bytes().subspan(first, size)};
    };
    return {divide_up(total_bytes, chunk_bytes), stage_input, stage_output, locate,
            [](std::size_t, std::byte* device, cudaStream_t) { return device; }};
  }

  bool arrived() const { return std::equal(input.data(), input.data() + total_bytes, output.data()); }

  static StagedPipeline pipeline(int lanes, int threads) {
    return {{chunk_bytes, chunk_bytes, chunk_bytes, lanes, threads}, {stage, upload, download, unstage}};
  }

  HostBuffer input = pinned_buffer(total_bytes);
  HostBuffer output = pinned_buffer(total_bytes);
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(pipeline, Copy)

BOOST_AUTO_TEST_CASE(every_byte_arrives_on_any_lanes_threads_and_staging) {
  for (const auto& [lanes, threads] : {std::pair{1, 1}, {3, 1}, {2, 4}}) {
    StagedPipeline under_test = pipeline(lanes, threads);
    for (const int staging : {0, 1, 2, 3}) {
      under_test.run(job(staging % 2 == 1, staging / 2 == 1));
      BOOST_TEST(arrived());
    }
  }
}

BOOST_AUTO_TEST_CASE(each_chunk_counts_in_each_phase) {
  PhaseRecorder recorder;
  pipeline(3, 1).run(job(true, true));
  Names seen;
  for (const PhaseTime& total : recorder.totals()) {
    seen.push_back(total.phase + " " + total.clock);
    BOOST_TEST(total.calls == 201);
    BOOST_TEST(total.seconds > 0);
  }
  BOOST_TEST(seen == Names({"stage host", "upload device", "download device", "unstage host"}));
}

BOOST_AUTO_TEST_CASE(it_is_usable_after_an_exception) {
  StagedPipeline under_test = pipeline(2, 2);
  StagedPipeline::Job failing = job(true, true);
  failing.process = [](std::size_t index, std::byte* device, cudaStream_t) {
    if (index == 50) throw InputError("chunk 50");
    return device;
  };
  BOOST_TEST(testing::refuses([&] { under_test.run(failing); }, "chunk 50"));
  under_test.run(job(true, true));
  BOOST_TEST(arrived());
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(scan)

BOOST_AUTO_TEST_CASE(each_value_becomes_the_sum_of_those_before_it) {
  const Stream stream;
  DeviceArray<std::uint64_t> on_device;
  DeviceArray<std::byte> scratch;
  for (const std::size_t count : {1, 1000, 100'003}) {
    std::vector<std::uint64_t> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = CounterRandom(2).below(std::uint64_t{1} << 40, i);
    exclusive_sum(on_device.assign(values.data(), count, stream.get()), count, scratch, stream.get());
    std::vector<std::uint64_t> sums(count);
    copy_async(sums.data(), on_device.data(), count * sizeof(std::uint64_t), stream.get());
    synchronize(stream.get());
    std::exclusive_scan(values.begin(), values.end(), values.begin(), std::uint64_t{0});
    BOOST_TEST(sums == values);
  }
}

BOOST_AUTO_TEST_SUITE_END()
