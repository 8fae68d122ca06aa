#include "tests/impls/ssi/properties.hpp"
#include "tests/simulated_gpu.hpp"
#include "tests/support.hpp"

namespace breakeven::ssi {
namespace {

Options paper(CudaOptions cuda) { return {.backend = Backend::cuda, .method = Method::paper, .cuda = cuda}; }
Options tuned(CudaOptions cuda) { return {.backend = Backend::cuda, .cuda = cuda}; }

const std::vector<Options> variants{paper({}), paper({.pinned = false, .pack = true}),
                                    tuned({.half = false, .update = Update::by_document}),
                                    tuned({.pinned = false, .half = false, .update = Update::by_word})};

}  // namespace

BOOST_AUTO_TEST_SUITE(ssi_gpu)

BOOST_AUTO_TEST_CASE(a_step_follows_the_gradient_by_finite_differences) {
  for (const Options& options : variants) check_gradient(options);
}

BOOST_AUTO_TEST_CASE(a_triple_that_leads_by_the_margin_changes_nothing) {
  for (const Options& options : variants) check_margin(options);
}

BOOST_AUTO_TEST_CASE(unraced_variants_match_the_definition_on_odd_corpora) {
  for (const Options& options : variants) check_odd_corpora(options, options.method == Method::paper ? 1 : 400, 20);
}

BOOST_AUTO_TEST_CASE(relaxed_iterations_with_atomics_lose_no_update) {
  for (const bool pack : {false, true})
    check_odd_corpora(paper({.pack = pack, .atomics = true}), most_paper_relaxation, 20);
}

BOOST_AUTO_TEST_CASE(halves_come_near_the_definition) {
  for (const Update update : {Update::by_document, Update::by_word})
    check_odd_corpora(tuned({.half = true, .update = update}), 400, 10, 2e-3);
}

/// Iterations that race lose some updates of their common words, but a misplaced one would be off by more.
BOOST_AUTO_TEST_CASE(relaxed_iterations_spill_from_constant_memory_and_do_their_work) {
  const Linked corpus;
  for (const std::size_t relaxation : {2, 10, 32}) {
    for (const bool pack : {false, true}) {
      Options options = paper({.pack = pack});
      options.relaxation = relaxation;
      options.margin = 0.05F;
      options.rate = 1e-4F;
      options.bias = false;
      check_against_definition(corpus, options, 64, 0.5);
      const auto trainer = make_trainer(corpus.documents, corpus.links.kept, options);
      trainer->train(2 * relaxation);
      BOOST_TEST(trainer->progress().in_constant_memory == (relaxation < 32 ? 2 * relaxation : 0));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_trainer_keeps_its_gpu) {
  const Linked corpus;
  for (const Options& options : variants) {
    const auto trainer = make_trainer(corpus.documents, corpus.links.kept, options);
    testing::call_from_another_gpu([&] {
      trainer->train(100);
      BOOST_TEST(trainer->progress().updates > 0U);
    });
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(ssi_gpu_large)

BOOST_AUTO_TEST_CASE(the_baseline_matches_seq_after_an_epoch) {
  const Linked corpus(4000, 30'000);
  const auto reference = make_trainer(corpus.documents, corpus.links.kept, {.method = Method::paper});
  const auto baseline = make_trainer(corpus.documents, corpus.links.kept, paper({}));
  reference->train();
  const double moved = distance(baseline->model(), reference->model());
  baseline->train();
  BOOST_TEST(distance(baseline->model(), reference->model()) < 1e-3 * moved);
}

BOOST_AUTO_TEST_CASE(a_full_batch_matches_the_definition) {
  const Linked corpus(4000, 30'000);
  for (Options options : std::span(variants).subspan(2)) {
    options.relaxation = epoch_triples;
    options.dimensions = 24;
    options.margin = 100;
    check_against_definition(corpus, options, epoch_triples + 99);
  }
}

/// Several blocks share each part of a product here, and 230 dimensions are more than one block covers.
BOOST_AUTO_TEST_CASE(the_dense_block_comes_near_the_definition) {
  const Linked corpus(4000, 30'000);
  Options options = tuned({.half = true, .update = Update::by_word});
  options.relaxation = 2000;
  options.margin = 100;
  for (const std::size_t dimensions : {24, 230}) {
    options.dimensions = dimensions;
    check_against_definition(corpus, options, options.relaxation + 99, 2e-3);
  }
}

BOOST_AUTO_TEST_CASE(relaxed_variants_learn) {
  const Linked corpus;
  Options relaxed = paper({.pack = true});
  relaxed.relaxation = 12;
  for (const Options& options : {relaxed, tuned({}), tuned({.half = false})}) check_learning(corpus, options);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::ssi
