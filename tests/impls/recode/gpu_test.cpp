#include "harness/runtime/gpu.hpp"
#include "harness/runtime/cuda.hpp"
#include "harness/runtime/host_buffer.hpp"
#include "tests/impls/recode/properties.hpp"
#include "tests/simulated_gpu.hpp"
#include "tests/support.hpp"

using namespace breakeven;
using namespace breakeven::recode;
using namespace breakeven::recode::properties;

namespace {

/// Runs `work` on a copy of the memory at `mirror`, at the same offset from a 64-byte line.
void in_mirror(std::byte* mirror, Source source, Destination destination, Words& memory,
               const std::function<void(Source, Destination)>& work) {
  const Stream stream;
  auto* words = reinterpret_cast<std::uint32_t*>(mirror + reinterpret_cast<std::uintptr_t>(memory.data()) % 64);
  copy_async(words, memory.data(), 4 * memory.size(), stream.get());
  synchronize(stream.get());
  work(source.at(words + (source.words - memory.data())), destination.at(words + (destination.words - memory.data())));
  copy_async(memory.data(), words, 4 * memory.size(), stream.get());
  synchronize(stream.get());
}

Recoder on_device(DeviceEngine& engine) {
  return [&engine](Map map, Source source, Destination destination, Words& memory) {
    const DeviceBuffer mirror(4 * memory.size() + 64);
    engine.set_map(map);
    in_mirror(mirror.data(), source, destination, memory, [&](Source from, Destination to) {
      const Stream stream;
      engine.enqueue(from, to, stream.get());
      engine.wait(stream.get());
    });
  };
}

Recoder on_pinned(Engine& engine) {
  return [&engine, mirror = std::make_shared<HostBuffer>()](Map map, Source source, Destination destination,
                                                            Words& memory) {
    if (mirror->size() < 4 * memory.size() + 64) *mirror = pinned_buffer(4 * memory.size() + (1 << 20));
    engine.set_map(map);
    in_mirror(mirror->data(), source, destination, memory,
              [&](Source from, Destination to) { engine.recode(from, to); });
  };
}

std::unique_ptr<DeviceEngine> engine_with(Options options) {
  options.backend = Backend::cuda;
  return make_device_engine(options);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(recode_gpu)

BOOST_AUTO_TEST_CASE(the_paper_variant_agrees_with_the_oracle) {
  for (const bool stage_input : {true, false}) {
    const auto engine = engine_with({.method = Method::paper, .buffer_bytes = 20'000, .stage_input = stage_input});
    check_unpacked(on_pinned(*engine));
  }
  const auto engine = engine_with({.method = Method::paper});
  check_unpacked(on_host(*engine));
  check_unpacked(on_device(*engine));
  BOOST_TEST(testing::refuses([&] { check_problem(on_host(*engine), {1, 100, 10, 8, 8}); }, "32-bit references only"));
}

BOOST_AUTO_TEST_CASE(every_tuned_kernel_agrees_with_the_oracle) {
  for (const Lookup lookup : {Lookup::cache, Lookup::shared, Lookup::partition}) {
    BOOST_TEST_INFO_SCOPE("lookup " << static_cast<int>(lookup));
    check_unpacked(on_device(*engine_with({.lookup = lookup})));
  }
  check_packed(on_device(*engine_with({})));
}

BOOST_AUTO_TEST_CASE(every_tuned_transfer_agrees_with_the_oracle) {
  for (const Transfer transfer : {Transfer::stream, Transfer::zero_copy}) {
    const auto engine = engine_with({.buffer_bytes = 32768, .transfer = transfer});
    check_unpacked(on_pinned(*engine));
    check_packed(on_pinned(*engine));
  }
  const auto engine = engine_with({.threads = 3, .buffer_bytes = 32768});
  check_unpacked(on_host(*engine));
  check_packed(on_host(*engine));
}

BOOST_AUTO_TEST_CASE(an_engine_keeps_its_gpu) {
  const Words map{7, 8, 9};
  for (const Method method : {Method::paper, Method::tuned}) {
    const auto engine = engine_with({.method = method});
    const Stream stream;
    const DeviceBuffer on_gpu(4 * sizeof(std::uint32_t));
    Words column{2, 0, 1, 2};
    Words downloaded(column.size());
    copy_async(on_gpu.data(), column.data(), on_gpu.size(), stream.get());
    testing::call_from_another_gpu([&] {
      engine->set_map(map);
      engine->enqueue({on_gpu.data<std::uint32_t>(), 4}, {on_gpu.data<std::uint32_t>(), 4}, stream.get());
      engine->wait(stream.get());
      engine->recode({column.data(), 4}, {column.data(), 4});
    });
    copy_async(downloaded.data(), on_gpu.data(), on_gpu.size(), stream.get());
    synchronize(stream.get());
    BOOST_TEST((column == Words{9, 7, 8, 9} && downloaded == column));
  }
}

BOOST_AUTO_TEST_SUITE_END()

// Too slow for compute-sanitizer.
BOOST_AUTO_TEST_SUITE(recode_gpu_large)

BOOST_AUTO_TEST_CASE(the_packed_kernel_takes_every_pair_of_widths) {
  check_every_pair_of_widths(on_device(*engine_with({})));
}

BOOST_AUTO_TEST_CASE(the_automatic_choices_agree_with_the_oracle) {
  const auto engine = engine_with({});
  const Problem beyond_l2{.seed = 1, .size = 9'000'001, .entries = 40'000'003, .in_place = true, .aligned = true};
  check_fault(on_device(*engine), beyond_l2);
  check_problem(on_device(*engine), beyond_l2);
  BOOST_TEST(engine->working_bytes() > 2 * (beyond_l2.size - 8192), "the column was not partitioned");
  check_problem(on_device(*engine), {.seed = 3, .size = 9'000'001, .entries = 13'000'003, .aligned = true});

  const Problem raced{.seed = 2, .size = 70'000'001, .entries = 1000, .in_place = true};
  check_fault(on_pinned(*engine_with({})), raced);
  check_problem(on_pinned(*engine), raced);
}

BOOST_AUTO_TEST_CASE(a_column_larger_than_the_free_gpu_memory_streams_within_256_megabytes) {
  const auto engine = engine_with({});
  check_problem(on_device(*engine), {1, 100, 10});  // loads the kernels
  constexpr std::size_t left_free = 256'000'000;
  const DeviceBuffer ballast(gpu::properties().free_bytes - left_free);
  const Problem problem{.seed = 3, .size = 80'000'000, .entries = 1000, .in_place = true};
  check_problem(on_pinned(*engine), problem);
  check_problem(on_host(*engine), problem);
  BOOST_TEST(engine->working_bytes() <= left_free);
}

BOOST_AUTO_TEST_SUITE_END()
