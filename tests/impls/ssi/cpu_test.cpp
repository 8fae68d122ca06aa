#include <hwy/targets.h>

#include <cmath>
#include <set>

#include "impls/ssi/core/pieces.hpp"
#include "impls/ssi/evaluate.hpp"
#include "tests/impls/ssi/properties.hpp"
#include "tests/support.hpp"

namespace breakeven::ssi {
namespace {

const std::vector<Options> variants{{.method = Method::paper},
                                    {.backend = Backend::omp, .method = Method::paper, .threads = 2},
                                    {.backend = Backend::omp, .method = Method::paper_relaxed, .threads = 2},
                                    {},
                                    {.backend = Backend::omp, .threads = 2}};

}  // namespace

BOOST_AUTO_TEST_SUITE(ssi_cpu)

BOOST_AUTO_TEST_CASE(a_step_follows_the_gradient_by_finite_differences) {
  for (const Options& options : variants) check_gradient(options);
}

BOOST_AUTO_TEST_CASE(a_triple_that_leads_by_the_margin_changes_nothing) {
  for (const Options& options : variants) check_margin(options);
}

BOOST_FIXTURE_TEST_CASE(the_papers_unrelaxed_variants_match_the_definition, Linked) {
  for (const Options& options : std::span(variants).first(2)) check_against_definition(*this, options, 100);
}

BOOST_AUTO_TEST_CASE(the_reference_matches_the_definition_in_batches) {
  check_odd_corpora({.method = Method::paper}, 400, 10, 1e-3);  // it rounds U after each small step
}

BOOST_FIXTURE_TEST_CASE(tuned_matches_the_definition_on_every_instruction_set, Linked) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    BOOST_TEST_CONTEXT(hwy::TargetName(target)) {
      for (const std::size_t dimensions : {200, 70})
        check_against_definition(*this, {.dimensions = dimensions, .relaxation = 7}, 30);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

BOOST_AUTO_TEST_CASE(tuned_matches_the_definition_on_odd_corpora) {
  check_odd_corpora({.backend = Backend::omp, .threads = 3}, 400, 20);
}

BOOST_FIXTURE_TEST_CASE(tuned_gives_one_model_on_any_number_of_threads, Linked) {
  const auto alone = make_trainer(documents, links.kept, {});
  const auto together = make_trainer(documents, links.kept, {.backend = Backend::omp, .threads = 5});
  alone->train(2000);
  together->train(2000);
  BOOST_TEST(alone->progress().updates > 0);
  BOOST_TEST(distance(alone->model(), together->model()) == 0);
}

BOOST_FIXTURE_TEST_CASE(judging_between_epochs_changes_no_model, Linked) {
  const HeldOutTriples held_out(documents, links.held_out, 1);
  for (const double drop : {0.0, 0.3}) {
    const Options options{.backend = Backend::omp, .dimensions = 20, .drop = drop, .undropped_triples = 1000};
    const auto judged = make_trainer(documents, links.kept, options);
    const auto undisturbed = make_trainer(documents, links.kept, options);
    for (int round = 0; round < 4; ++round) {
      judged->train(2000);
      undisturbed->train(2000);
      BOOST_TEST(judged->leads(held_out) == held_out.learnt_leads(undisturbed->model()));
    }
  }
}

BOOST_FIXTURE_TEST_CASE(relaxed_variants_learn, Linked) {
  for (const Options& options : std::span(variants).subspan(2)) check_learning(*this, options);
}

BOOST_FIXTURE_TEST_CASE(dropping_starts_late_and_takes_the_lowest_weights, Linked) {
  const Thinned thinned = drop_lowest(documents, 0.25);
  BOOST_TEST(std::abs(static_cast<double>(thinned.documents.entries()) / documents.entries() - 0.75) < 0.001);
  BOOST_TEST(*std::ranges::min_element(thinned.documents.values) == thinned.threshold);
  const auto plain = make_trainer(documents, links.kept, {.method = Method::paper});
  const auto dropping =
      make_trainer(documents, links.kept, {.method = Method::paper, .drop = 0.25, .undropped_triples = 10});
  for (const bool same : {true, false}) {
    plain->train(7);
    dropping->train(7);
    BOOST_TEST((distance(plain->model(), dropping->model()) == 0) == same);
  }
}

BOOST_FIXTURE_TEST_CASE(no_held_out_link_is_learnt_in_either_direction, Linked) {
  const std::set<Link> kept(links.kept.begin(), links.kept.end());
  for (const Link link : links.held_out)
    BOOST_TEST(!(kept.contains(link) || kept.contains({link.target, link.source})));
  BOOST_TEST(std::abs(static_cast<double>(links.held_out.size()) / kept.size() - 0.25) < 0.06);
}

BOOST_AUTO_TEST_CASE(the_other_document_is_any_third) {
  const std::vector<Link> links{{3, 1}};
  const TripleSampler sampler = make_sampler(links, 5, CounterRandom(1));
  std::set<std::uint32_t> others;
  for (std::size_t i = 0; i < 100; ++i) others.insert(sampler(i).other);
  BOOST_TEST(others == std::set<std::uint32_t>({0, 2, 4}));
  BOOST_TEST(testing::refuses([&] { make_sampler(links, 3, CounterRandom(1)); }, "two different documents"));
}

BOOST_AUTO_TEST_CASE(a_rows_pieces_cover_it_and_each_fits_a_warp) {
  const auto sizes_for = [](std::uint32_t entries) {
    std::vector<std::uint32_t> sizes;
    std::uint64_t end = 1000;
    tuned::cut_row(end, entries, tuned::piece_count(entries), [&](std::uint64_t first, std::uint32_t size) {
      BOOST_REQUIRE(first == end && size > 0 && size <= 128);
      BOOST_REQUIRE(sizes.empty() || sizes.back() % 4 == 0);
      sizes.push_back(size);
      end += size;
    });
    BOOST_REQUIRE(end == 1000 + entries);
    return sizes;
  };
  BOOST_TEST(sizes_for(128) == std::vector<std::uint32_t>({128}));
  BOOST_TEST(sizes_for(130) == std::vector<std::uint32_t>({68, 62}));
  for (std::uint32_t entries = 0; entries < 2000; ++entries) sizes_for(entries);
}

BOOST_AUTO_TEST_CASE(a_blend_needs_evidence) {
  BOOST_TEST(error_of(std::vector<float>{1, 0, -1, NAN}) == 2.5 / 4);
  std::vector<float> cosine(1000, 1);
  std::fill_n(cosine.begin(), 100, -0.01F);
  const std::vector<float> helpful(1000, 1);
  BOOST_TEST(choose_blend(cosine, helpful, 1000).error == 0);
  BOOST_TEST(choose_blend(cosine, helpful, 10).weight == 0);
  BOOST_TEST(choose_blend(cosine, std::vector<float>(1000, -1), 1000).weight == 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::ssi
