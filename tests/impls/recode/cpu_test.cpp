#include <hwy/targets.h>

#include <numeric>

#include "datasets/generate/zipf.hpp"
#include "impls/recode/core/backends.hpp"
#include "impls/recode/core/groups.hpp"
#include "impls/recode/core/locality.hpp"
#include "impls/recode/merge.hpp"
#include "tests/impls/recode/properties.hpp"
#include "tests/support.hpp"

using namespace breakeven;
using namespace breakeven::recode;
using namespace breakeven::recode::properties;
using testing::refuses;

BOOST_AUTO_TEST_SUITE(recode_cpu)

BOOST_AUTO_TEST_CASE(a_worked_example_with_two_widths) {
  // 5, 0, 7, 2 at three bits, lowest first, map to 15, 10, 17, 12 at eight.
  const Words map{10, 11, 12, 13, 14, 15, 16, 17};
  const std::uint32_t input = 0b010'111'000'101;
  std::uint32_t output = 0;
  const auto engine = make_engine({.method = Method::paper});
  engine->set_map(map);
  engine->recode({&input, 4, 3}, {&output, 4, 8});
  BOOST_TEST(output == 0x0c'11'0a'0fU);
}

BOOST_AUTO_TEST_CASE(every_engine_agrees_with_the_oracle) {
  for (const Backend backend : {Backend::seq, Backend::omp}) {
    for (const Method method : {Method::paper, Method::tuned}) {
      BOOST_TEST_INFO_SCOPE(name_of(backend) << (method == Method::paper ? " paper" : " tuned"));
      const auto engine = make_engine({.backend = backend, .method = method, .threads = 3});
      check_unpacked(on_host(*engine));
      check_packed(on_host(*engine));
    }
  }
  check_every_pair_of_widths(on_host(*make_engine({.method = Method::paper})));
}

BOOST_AUTO_TEST_CASE(the_simd_loop_agrees_on_every_instruction_set_and_plan) {
  const auto with_plan = [](const Options& options, bool bypass_cache) {
    return [=](Map map, Source source, Destination destination, Words& /*memory*/) {
      SimdPlan plan = plan_simd(source, destination, map, options);
      plan.bypass_cache = bypass_cache;
      const Fault fault = simd_loop(source, destination, map, plan);
      if (fault != no_fault) throw ReferenceError(fault, map.size());
    };
  };
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    BOOST_TEST_INFO_SCOPE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for (const Options& options : {Options{.prefetch = Switch::on},
                                   {.gather = Switch::on, .narrow = Switch::on},
                                   {.gather = Switch::off, .narrow = Switch::on}}) {
      for (const bool bypass_cache : {false, true}) {
        check_unpacked(with_plan(options, bypass_cache));
        check_packed(with_plan(options, bypass_cache));
      }
    }
    check_every_pair_of_widths(with_plan({}, false));
  }
  hwy::SetSupportedTargetsForTest(0);
}

BOOST_AUTO_TEST_CASE(a_map_is_narrowed_only_if_every_value_fits) {
  Words map(20'000);
  std::iota(map.begin(), map.end(), 65'536 - map.size());
  Words column(1 << 20);
  for (const bool fits : {true, false}) {
    if (!fits) ++map.back();
    for (std::size_t i = 0; i < column.size(); ++i) column[i] = i % map.size();
    const Source source{column.data(), column.size()};
    const Destination destination{column.data(), column.size()};
    const SimdPlan plan = plan_simd(source, destination, map, {});
    BOOST_TEST(plan.narrow_map.empty() != fits);
    BOOST_TEST(simd_loop(source, destination, map, plan) == no_fault);
    BOOST_TEST(std::equal(map.begin(), map.end(), column.begin()));
  }
}

BOOST_AUTO_TEST_CASE(columns_that_do_not_fit_each_other_are_refused) {
  Words words(8);
  const auto engine = make_engine({});
  const auto recoding = [&](Source source, Destination destination, std::uint64_t first = 0) {
    return [=, &engine] { engine->recode(source, destination, first); };
  };
  std::uint32_t* at = words.data();
  BOOST_TEST(refuses(recoding({at, 4}, {at, 4}), "position 0 is out of range: the map has 0 entries"));
  const Words map{0};
  engine->set_map(map);
  BOOST_TEST(refuses(recoding({at, 4}, {at + 4, 3}), "4 references and the destination 3"));
  BOOST_TEST(refuses(recoding({at, 4}, {at + 3, 4}), "overlap"));
  BOOST_TEST(refuses(recoding({at, 4, 8}, {at, 4, 9}), "overlap"));
  BOOST_TEST(refuses(recoding({at, 4, 0}, {at + 4, 4}), "1 to 32 bits"));
  words[2] = 1;
  BOOST_TEST(refuses(recoding({at, 4}, {at + 4, 4}, 5'000'000'000), "position 5000000002 is"));
}

BOOST_AUTO_TEST_CASE(only_columns_without_locality_count_as_scattered) {
  constexpr std::uint64_t entries = 1 << 27;
  const auto sample = [](const auto& reference_at) {
    Words references;
    for (std::uint64_t i = 0; i < 4096; ++i) references.push_back(reference_at(i));
    return references;
  };
  const datasets::Zipf skewed(entries, 1.2, CounterRandom(1));
  BOOST_TEST(is_scattered(sample([](std::uint64_t i) { return CounterRandom(1).below(entries, i); })));
  BOOST_TEST(!is_scattered(sample([](std::uint64_t i) { return i / 32 * 1'000'000 + i % 32; })));
  BOOST_TEST(!is_scattered(sample([&](std::uint64_t i) { return skewed(i) * 1'000'003 % entries; })));

  const auto spread = [](std::uint64_t i) { return CounterRandom(2).below(257 << 15, i); };
  BOOST_TEST(is_even(sample(spread), 15));
  BOOST_TEST(!is_even(sample([&](std::uint64_t i) { return i % 64 == 0 ? i : spread(i); }), 15));
}

BOOST_AUTO_TEST_CASE(a_lane_finds_its_first_bad_reference_and_ignores_what_lies_past_the_column) {
  const auto cleared = [](int used, std::uint32_t largest) {
    Group group;
    std::iota(std::begin(group), std::end(group), 1);
    const int first_bad = clear_invalid(group, used, largest);
    return std::pair(first_bad, std::accumulate(std::begin(group), std::end(group), 0U));
  };
  BOOST_TEST((cleared(32, 32) == std::pair(32, 32U * 33 / 2)));
  BOOST_TEST((cleared(40, 3) == std::pair(3, 1U + 2 + 3)));
  BOOST_TEST((cleared(2, 3) == std::pair(32, 1U + 2)));
  BOOST_TEST((cleared(2, 32) == std::pair(32, 1U + 2)));
  BOOST_TEST((cleared(-30, 3) == std::pair(32, 0U)));
}

BOOST_AUTO_TEST_CASE(a_tiles_words_lie_where_their_lanes_read_them) {
  for (unsigned word = 0; word < 32 * 6; ++word) {
    BOOST_TEST(padded_place<6>(word) == word / 6 * group_stride(6) + word % 6);
    BOOST_TEST(padded_place<7>(word) == word / 7 * group_stride(7) + word % 7);
  }
  BOOST_TEST(padded_place<2>(4) == 6);
}

BOOST_AUTO_TEST_CASE(a_worked_delta_merge) {
  const EncodedColumn main = encode(Dictionary{"pear", "apple", "pear", "é", ""});
  BOOST_TEST(main.dictionary == Dictionary({"", "apple", "pear", "é"}));
  BOOST_TEST(main.references == Words({2, 1, 2, 3, 0}));
  const MergedDictionary merged = merge(main.dictionary, {"Zoo", "pear", "plum"});
  BOOST_TEST(merged.dictionary == Dictionary({"", "Zoo", "apple", "pear", "plum", "é"}));
  BOOST_TEST(merged.main_map == Words({0, 2, 3, 5}));
  BOOST_TEST(merged.delta_map == Words({1, 3, 4}));
  BOOST_TEST(merge({}, {}).dictionary.empty());
}

BOOST_AUTO_TEST_SUITE_END()
