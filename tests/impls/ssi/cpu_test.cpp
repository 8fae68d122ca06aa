#include <hwy/targets.h>

#include <cmath>
#include <set>

#include "datasets/topics.hpp"
#include "impls/ssi/evaluate.hpp"
#include "impls/ssi/ssi.hpp"
#include "tests/support.hpp"

namespace breakeven::ssi {
namespace {

Documents documents_of(const Names& texts) {
  tfidf::CorpusBuffer corpus;
  for (const std::string& text : texts) corpus.add(text);
  return with_unit_rows(std::move(tfidf::make_engine(vector_options(0))->vectorise(corpus.view())));
}

struct Linked {
  Linked() {
    const datasets::Topics topics(300, 3000, CounterRandom(1));
    Names texts(300);
    std::vector<Link> all;
    for (std::uint32_t d = 0; d < texts.size(); ++d) {
      topics.append(d, texts[d]);
      for (std::size_t i = 0; i < 10; ++i) all.push_back({d, static_cast<std::uint32_t>(topics.link(d, i))});
    }
    documents = documents_of(texts);
    links = split_links(all, 0.2, CounterRandom(2));
  }

  Documents documents;
  LinkSplit links;
};

/// U and then b, without padding.
std::vector<double> parameters_of(const Model& model) {
  std::vector<double> all;
  for (std::size_t row = 0; row <= model.words(); ++row)
    all.insert(all.end(), model.row(row), model.row(row) + model.dimensions());
  return all;
}

/// The hinge loss of the triple (0, 1, 2), from its definition.
double loss_at(const std::vector<double>& parameters, const Documents& documents, std::size_t dimensions,
               double margin) {
  double lead = 0;
  for (std::size_t c = 0; c < dimensions; ++c) {
    const auto semantic = [&](std::size_t document) {
      const SparseVector vector = vector_of(documents, document);
      double sum = parameters[documents.terms() * dimensions + c];
      for (std::size_t i = 0; i < vector.size; ++i)
        sum += vector.weights[i] * parameters[vector.words[i] * dimensions + c];
      return sum;
    };
    lead += semantic(0) * (semantic(1) - semantic(2));
  }
  return std::max(0.0, margin - lead);
}

double distance(const std::vector<double>& a, const std::vector<double>& b) {
  double squares = 0;
  for (std::size_t i = 0; i < a.size(); ++i) squares += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(squares);
}

const std::vector<Options> variants{{.method = Method::paper},
                                    {.backend = Backend::omp, .method = Method::paper, .threads = 2},
                                    {.backend = Backend::omp, .method = Method::paper_relaxed, .threads = 2},
                                    {},
                                    {.backend = Backend::omp, .threads = 2}};

}  // namespace

BOOST_AUTO_TEST_SUITE(ssi_cpu)

BOOST_AUTO_TEST_CASE(a_step_follows_the_gradient_by_finite_differences) {
  const Documents documents = documents_of({"a b b c", "b d e", "a e f f"});
  const std::vector<Link> links{{0, 1}};
  for (Options options : variants) {
    options.dimensions = 19;
    options.rate = 0.5;
    options.margin = 100;
    const auto trainer = make_trainer(documents, links, options);
    trainer->train(1);  // so that b is not zero
    std::vector<double> before = parameters_of(trainer->model());
    trainer->train(1);
    const std::vector<double> after = parameters_of(trainer->model());
    for (std::size_t i = 0; i < before.size(); ++i) {
      const auto loss_with = [&](double change) {
        std::vector<double> changed = before;
        changed[i] += change;
        return loss_at(changed, documents, options.dimensions, options.margin);
      };
      const double slope = (loss_with(1e-4) - loss_with(-1e-4)) / 2e-4;
      BOOST_TEST(std::abs(after[i] - before[i] + options.rate * slope) < 1e-6);
    }
    BOOST_TEST(distance(before, after) > 0.1);
  }
}

BOOST_AUTO_TEST_CASE(a_triple_that_leads_by_the_margin_changes_nothing) {
  const Documents documents = documents_of({"a b b c", "b d e", "a e f f"});
  const std::vector<Link> links{{0, 1}};
  for (Options options : variants) {
    options.margin = -100;
    const auto trainer = make_trainer(documents, links, options);
    const std::vector<double> before = parameters_of(trainer->model());
    trainer->train(5);
    BOOST_TEST(distance(before, parameters_of(trainer->model())) == 0);
    BOOST_TEST(trainer->progress().updates == 0);
  }
}

BOOST_FIXTURE_TEST_CASE(unrelaxed_variants_match_the_reference_on_every_instruction_set, Linked) {
  for (const std::size_t dimensions : {200, 70}) {
    const auto trained = [&](Options options, std::size_t triples) {
      options.dimensions = dimensions;
      const auto trainer = make_trainer(documents, links.kept, options);
      trainer->train(7);
      trainer->reset();
      trainer->train(triples);
      return parameters_of(trainer->model());
    };
    const std::vector<double> reference = trained(variants[0], 100);
    const double tolerance = 1e-4 * distance(reference, trained(variants[0], 0));
    BOOST_TEST(distance(trained(variants[1], 100), reference) < tolerance);
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      BOOST_TEST(distance(trained({.relaxation = 1}, 100), reference) < tolerance, hwy::TargetName(target));
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

BOOST_FIXTURE_TEST_CASE(relaxed_variants_learn, Linked) {
  const HeldOutTriples held_out(documents, links.held_out, 1);
  for (Options options : std::span(variants).subspan(2)) {
    options.dimensions = 32;
    options.drop = 0.3;
    options.undropped_triples = 1000;
    const auto trainer = make_trainer(documents, links.kept, options);
    BOOST_TEST(error_of(held_out.learnt_leads(trainer->model())) > 0.2);
    trainer->train();
    BOOST_TEST(error_of(held_out.learnt_leads(trainer->model())) < 0.05);
  }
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
    BOOST_TEST((distance(parameters_of(plain->model()), parameters_of(dropping->model())) == 0) == same);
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
