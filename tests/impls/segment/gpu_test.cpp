#include "harness/runtime/device_array.hpp"
#include "harness/runtime/host_buffer.hpp"
#include "impls/segment/cuda/tuned_kernels.hpp"
#include "tests/impls/segment/properties.hpp"
#include "tests/simulated_gpu.hpp"
#include "tests/support.hpp"

namespace breakeven::segment {
namespace {

using namespace properties;

Options tuned(TunedOptions options = {}) { return {.backend = Backend::cuda, .tuned = options}; }
Options paper(PaperOptions options = {}) {
  return {.backend = Backend::cuda, .method = Method::paper, .paper = options};
}

void has_the_common_properties(const Options& options, int rounds) {
  gives_the_worked_example(options);
  keeps_numbers_whole(options);
  drops_invisible_separators(options);
  keeps_numbers_whole_at_every_border(options, tile_bytes);
  agrees_on_random_texts(options, rounds);
  is_exact_where_words_overlap_without_end(options);
  takes_long_words_and_long_runs(options);
  survives_bytes_that_are_not_utf8(options);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(segment_gpu)

BOOST_AUTO_TEST_CASE(tuned_has_the_common_properties) {
  has_the_common_properties(tuned(), 12);
  has_the_common_properties(
      tuned({.chunk_bytes = 5000, .stretch_bytes = 2048, .block_threads = 64, .counter_slots = 2}), 12);
}

BOOST_AUTO_TEST_CASE(the_paper_has_the_common_properties) {
  has_the_common_properties(paper(), 6);
  agrees_on_random_texts(paper({.batch_texts = 3, .block_threads = 32, .cache = Cache::global, .count_apart = true}),
                         6);
  gives_the_worked_example(paper({.cache = Cache::shared, .overlap = false}));
}

BOOST_AUTO_TEST_CASE(text_on_the_device_may_have_any_alignment) {
  const Stream stream;
  for (int seed = 0; seed < 6; ++seed) {
    const Sample sample = random_sample(100 + seed, 4000);
    const std::size_t offset = seed * 7 % 16;
    // Exactly as large as the text, so that compute-sanitizer sees any read beyond it.
    const DeviceBuffer buffer(offset + sample.text.size());
    const std::span<char> text(buffer.data<char>() + offset, sample.text.size());
    copy_async(text.data(), sample.text.data(), text.size(), stream.get());
    const auto engine = make_device_engine(sample.dictionary(), {.rules = all_rules()[seed]});
    const Tally& tally = engine->download(engine->count_on_device(text, stream.get()), sample.text, stream.get());
    expect(sample, all_rules()[seed], engine->download(engine->segment_on_device(text, stream.get()), stream.get()),
           tally);
  }
}

BOOST_AUTO_TEST_CASE(settings_that_do_not_fit_are_refused) {
  const Dictionary dictionary({"你好"});
  BOOST_TEST(testing::refuses([&] { make_engine(dictionary, tuned({.block_threads = 50})); }, "multiple of 32"));
  BOOST_TEST(testing::refuses([&] { make_engine(dictionary, tuned({.counter_slots = 1 << 20}))->count({"你好"}); },
                              "shared memory"));
}

BOOST_AUTO_TEST_CASE(an_engine_keeps_its_gpu) {
  const Sample sample = random_sample(1, 4000);
  const Dictionary dictionary = sample.dictionary();
  for (const Options& options : {tuned(), paper()}) {
    const auto cutter = make_engine(dictionary, options);
    const auto counter = make_engine(dictionary, options);
    testing::call_from_another_gpu(
        [&] { expect(sample, options.rules, cutter->segment({sample.text}), counter->count({sample.text})); });
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(segment_gpu_large)

BOOST_AUTO_TEST_CASE(many_texts_and_every_character) {
  for (const Options& options : {tuned(), tuned({.chunk_bytes = 1}), tuned({.stretch_bytes = 1 << 20}),
                                 paper({.batch_texts = 5, .cache = Cache::global}), paper({.count_apart = true})}) {
    agrees_on_random_texts(options, 54);
    keeps_numbers_whole_at_every_border(options, tile_bytes);
    counts_many_distinct_runs(options);
    keeps_every_character(options);
  }
}

BOOST_AUTO_TEST_CASE(counts_and_places_pass_32_bits) {
  constexpr std::size_t size = (std::size_t{1} << 32) + 4097;
  const std::string_view last = "你好x1";
  const HostBuffer host(size + last.size());
  std::fill_n(host.as<char>().data(), size, '-');
  std::copy(last.begin(), last.end(), host.as<char>().data() + size);
  const std::string_view text(host.as<char>().data(), host.size());
  const auto engine = make_device_engine(Dictionary({"你好"}), {.rules = {Algorithm::full}});
  const std::vector<WordCount> expected{{"-", size}, {"x1", 1}, {"你好", 1}};
  const auto ends_right = [&](const Boundaries& boundaries) {
    std::vector<Span> spans;
    for_each_word(boundaries, text, size - 1, text.size(), [&](Span span) { spans.push_back(span); });
    return spans == std::vector<Span>{{size - 1, 1}, {size, 6}, {size + 6, 2}};
  };
  BOOST_TEST((engine->count({text}).sorted() == expected));
  BOOST_TEST(ends_right(engine->segment({text})));

  const Stream stream;
  DeviceArray<char> copy;
  const std::span<const char> resident(copy.assign(text.data(), text.size(), stream.get()), text.size());
  BOOST_TEST(
      (engine->download(engine->count_on_device(resident, stream.get()), text, stream.get()).sorted() == expected));
  BOOST_TEST(ends_right(engine->download(engine->segment_on_device(resident, stream.get()), stream.get())));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::segment
