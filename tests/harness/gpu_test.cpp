#include "harness/runtime/pipeline.hpp"

#include <numeric>
#include <utility>

#include "harness/runtime/cuda/scan.hpp"
#include "harness/runtime/parallel.hpp"
#include "harness/runtime/random.hpp"
#include "tests/simulated_gpu.hpp"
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

  /// The same for run_in_order(), in chunks that grow. Each has the input's first `index` bytes as its table.
  StagedPipeline::Sequence sequence(bool stage_input) {
    std::fill_n(output.data(), total_bytes, std::byte{0});
    sent = received = 0;
    const auto next = [this](std::size_t index) -> std::optional<StagedPipeline::Input> {
      if (sent == total_bytes) return std::nullopt;
      const std::size_t size = std::min(index * chunk_bytes + 1, total_bytes - sent);
      return StagedPipeline::Input{input.bytes().subspan(std::exchange(sent, sent + size), size),
                                   input.bytes().first(index)};
    };
    const auto process = [this](std::size_t index, const StagedPipeline::Input& on_device) {
      std::vector<std::byte> table(on_device.table.size());
      copy_async(table.data(), on_device.table.data(), table.size(), work.get());
      copy_async(output.data() + received, on_device.bytes.data(), on_device.bytes.size(), work.get());
      synchronize(work.get());
      received += on_device.bytes.size();
      BOOST_TEST(std::ranges::equal(table, input.bytes().first(index)));
      return true;
    };
    return {work.get(), stage_input, next, process};
  }

  bool arrived() const { return std::equal(input.data(), input.data() + total_bytes, output.data()); }

  static StagedPipeline pipeline(int lanes, int threads) {
    return {{chunk_bytes, chunk_bytes, chunk_bytes, lanes, threads}, {stage, upload, download, unstage}};
  }

  HostBuffer input = pinned_buffer(total_bytes);
  HostBuffer output = pinned_buffer(total_bytes);
  Stream work;
  std::size_t sent = 0;
  std::size_t received = 0;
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

BOOST_AUTO_TEST_CASE(chunks_and_their_tables_arrive_in_order) {
  for (const auto& [lanes, threads] : {std::pair{1, 1}, {2, 4}, {3, 1}, {50, 2}}) {
    StagedPipeline under_test(lanes, threads, upload);
    for (const bool stage_input : {false, true, false}) {
      under_test.run_in_order(sequence(stage_input));
      BOOST_TEST(arrived());
    }
  }
  BOOST_CHECK_THROW(StagedPipeline(0, 1, upload), std::logic_error);
}

BOOST_AUTO_TEST_CASE(uploads_run_ahead_by_the_lanes_until_the_sequence_is_ended) {
  std::string calls;
  const auto next = [&](std::size_t index) {
    calls += " send" + std::to_string(index);
    return StagedPipeline::Input{input.bytes()};
  };
  const auto process = [&](std::size_t index, const StagedPipeline::Input&) {
    calls += " work" + std::to_string(index);
    return index < 7;
  };
  PhaseRecorder recorder;
  StagedPipeline(3, 2, upload, &stage).run_in_order({work.get(), true, next, process, 5});
  BOOST_TEST(calls == " send5 send6 send7 work5 send8 work6 send9 work7");
  Names seen;
  for (const PhaseTime& total : recorder.totals()) seen.push_back(total.phase + " " + std::to_string(total.calls));
  BOOST_TEST(seen == Names({"stage 5", "upload 5"}));
}

BOOST_AUTO_TEST_CASE(no_upload_outlasts_an_exception_in_a_sequence) {
  for (const std::size_t allocations : {0, 1, 2, 5}) {
    StagedPipeline under_test(3, 1, upload);
    BOOST_TEST(testing::runs_out_of_memory_after(allocations, [&] { under_test.run_in_order(sequence(false)); }));
    under_test.run_in_order(sequence(false));
    BOOST_TEST(arrived());
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(scan)

BOOST_AUTO_TEST_CASE(each_value_becomes_the_sum_of_those_before_it) {
  const Stream stream;
  DeviceArray<std::uint64_t> on_device;
  DeviceArray<std::byte> scratch;
  for (const std::size_t count : {1, 256, 257, 1000, 100'003}) {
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
