#include "tests/impls/ssi/properties.hpp"

#include <cmath>

#include "datasets/generate/topics.hpp"
#include "impls/ssi/evaluate.hpp"
#include "tests/support.hpp"

namespace breakeven::ssi {
namespace {

/// U and then b, without padding.
using Parameters = std::vector<double>;

Documents documents_of(const Names& texts) {
  tfidf::CorpusBuffer corpus;
  for (const std::string& text : texts) corpus.add(text);
  return with_unit_rows(std::move(tfidf::make_engine(vector_options(0))->vectorise(corpus.view())));
}

Parameters parameters_of(const Model& model) {
  Parameters all;
  for (std::size_t row = 0; row <= model.words(); ++row)
    all.insert(all.end(), model.row(row), model.row(row) + model.dimensions());
  return all;
}

double distance(const Parameters& a, const Parameters& b) {
  double squares = 0;
  for (std::size_t i = 0; i < a.size(); ++i) squares += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(squares);
}

/// A triple's semantic vectors, from their definition.
struct Scored {
  Scored(const Parameters& parameters, const Documents& documents, Triple triple, std::size_t dimensions) {
    const auto semantic = [&](std::size_t document) {
      std::vector<double> sums(parameters.end() - static_cast<std::ptrdiff_t>(dimensions), parameters.end());
      const SparseVector vector = vector_of(documents, document);
      for (std::size_t i = 0; i < vector.size; ++i) {
        for (std::size_t c = 0; c < dimensions; ++c)
          sums[c] += vector.weights[i] * parameters[vector.words[i] * dimensions + c];
      }
      return sums;
    };
    query = semantic(triple.query);
    difference = semantic(triple.relevant);
    const std::vector<double> other = semantic(triple.other);
    for (std::size_t c = 0; c < dimensions; ++c) {
      difference[c] -= other[c];
      lead += query[c] * difference[c];
    }
  }

  std::vector<double> query;
  std::vector<double> difference;
  double lead = 0;
};

/// Returns how many triples fell short of the margin.
std::size_t train_by_definition(Parameters& parameters, const Documents& documents, std::span<const Link> links,
                                const Options& options, std::size_t triples) {
  const TripleSampler sampler = make_sampler(links, documents.documents(), CounterRandom(options.seed).fork(0));
  const Thinned thinned = drop_lowest(documents, options.drop);
  const std::size_t dimensions = options.dimensions;
  std::size_t updates = 0;
  for (std::size_t first = 0; first < triples;) {
    const bool is_early = options.drop > 0 && first < options.undropped_triples;
    const Documents& used = is_early ? documents : thinned.documents;
    const std::size_t end =
        std::min(first + std::max<std::size_t>(1, options.relaxation), is_early ? options.undropped_triples : triples);
    const double bias_share = options.bias ? std::min(1.0, 100.0 / static_cast<double>(end - first)) : 0;
    const Parameters before = end - first > 1 ? parameters : Parameters();
    const auto add = [&](std::size_t row, double factor, const std::vector<double>& gradient) {
      for (std::size_t c = 0; c < dimensions; ++c)
        parameters[row * dimensions + c] += options.rate * factor * gradient[c];
    };
    const auto add_document = [&](std::size_t document, double sign, const std::vector<double>& gradient) {
      const SparseVector vector = vector_of(used, document);
      for (std::size_t i = 0; i < vector.size; ++i) add(vector.words[i], sign * vector.weights[i], gradient);
    };
    for (; first < end; ++first) {
      const Triple triple = sampler(first);
      const Scored scored(before.empty() ? parameters : before, used, triple, dimensions);
      if (scored.lead >= options.margin) continue;
      add_document(triple.query, 1, scored.difference);
      add_document(triple.relevant, 1, scored.query);
      add_document(triple.other, -1, scored.query);
      add(documents.terms(), bias_share, scored.difference);
      ++updates;
    }
  }
  return updates;
}

void compare_with_definition(const Documents& documents, std::span<const Link> links, const Options& options,
                             std::size_t triples, double tolerance) {
  const auto trainer = make_trainer(documents, links, options);
  const Parameters start = parameters_of(trainer->model());
  Parameters expected = start;
  const std::size_t updates = train_by_definition(expected, documents, links, options, triples);
  trainer->train(7);
  trainer->reset();
  trainer->train(triples);
  BOOST_TEST(trainer->progress().updates == updates);
  BOOST_TEST(distance(parameters_of(trainer->model()), expected) <= tolerance * distance(start, expected));
}

}  // namespace

Linked::Linked(std::size_t count, std::size_t words) {
  const datasets::Topics topics(count, words, CounterRandom(1));
  Names texts(count);
  std::vector<Link> all;
  for (std::uint32_t d = 0; d < texts.size(); ++d) {
    topics.append(d, texts[d]);
    for (std::size_t i = 0; i < 10; ++i) all.push_back({d, static_cast<std::uint32_t>(topics.link(d, i))});
  }
  documents = documents_of(texts);
  links = split_links(all, 0.2, CounterRandom(2));
}

void check_gradient(Options options) {
  const Documents documents = documents_of({"a b b c", "b d e", "a e f f"});
  const std::vector<Link> links{{0, 1}};
  options.dimensions = 19;
  options.rate = 0.5;
  options.margin = 100;
  const auto trainer = make_trainer(documents, links, options);
  trainer->train(1);  // so that b is not zero
  const Parameters before = parameters_of(trainer->model());
  trainer->train(1);
  const Parameters after = parameters_of(trainer->model());
  for (std::size_t i = 0; i < before.size(); ++i) {
    const auto loss_with = [&](double change) {
      Parameters changed = before;
      changed[i] += change;
      return std::max(0.0, options.margin - Scored(changed, documents, {0, 1, 2}, options.dimensions).lead);
    };
    const double slope = (loss_with(1e-4) - loss_with(-1e-4)) / 2e-4;
    BOOST_TEST(std::abs(after[i] - before[i] + options.rate * slope) < 1e-6);
  }
  BOOST_TEST(distance(before, after) > 0.1);
}

void check_margin(Options options) {
  const Documents documents = documents_of({"a b b c", "b d e", "a e f f"});
  const std::vector<Link> links{{0, 1}};
  options.margin = -100;
  const auto trainer = make_trainer(documents, links, options);
  const Parameters before = parameters_of(trainer->model());
  trainer->train(5);
  BOOST_TEST(distance(before, parameters_of(trainer->model())) == 0);
  BOOST_TEST(trainer->progress().updates == 0);
}

void check_against_definition(const Linked& corpus, const Options& options, std::size_t triples, double tolerance) {
  compare_with_definition(corpus.documents, corpus.links.kept, options, triples, tolerance);
}

void check_odd_corpora(Options options, std::size_t most_relaxation, std::uint64_t seeds, double tolerance) {
  for (options.seed = 0; options.seed < seeds; ++options.seed) {
    std::uint64_t drawn = 0;
    const auto below = [&](std::uint64_t bound) { return CounterRandom(options.seed).below(bound, drawn++); };
    Names texts(3 + below(below(2) == 0 ? 5 : 200));
    const std::size_t words = 5 + below(below(2) == 0 ? 50 : 20'000);
    for (std::string& text : texts) {
      for (std::size_t left = below(below(std::min<std::size_t>(texts.size(), 30)) == 0 ? 9000 : 6); left > 0; --left)
        text += "w" + std::to_string(below(words)) + " ";
    }
    texts[0] += "first";
    std::vector<Link> links{{0, 1}};
    for (std::uint32_t source = 1; source < texts.size(); ++source)
      links.push_back({source, static_cast<std::uint32_t>(below(source))});

    options.dimensions = 1 + below(below(4) == 0 ? 600 : 40);
    options.relaxation = 1 + below(most_relaxation);
    options.rate = 0.2F / static_cast<float>(options.relaxation);
    const bool has_halves = options.backend == Backend::cuda && options.method == Method::tuned && options.cuda.half;
    options.margin = below(2) == 0 || has_halves ? 100 : 0.01F;  // halves would tip some over a near one
    options.bias = below(2) == 0;
    options.drop = below(3) == 0 ? 0.4 : 0;
    options.undropped_triples = 3;
    BOOST_TEST_CONTEXT("seed " << options.seed) {
      compare_with_definition(documents_of(texts), links, options, 2 * options.relaxation + 5, tolerance);
    }
  }
}

void check_learning(const Linked& corpus, Options options) {
  const HeldOutTriples held_out(corpus.documents, corpus.links.held_out, 1);
  options.dimensions = 32;
  options.drop = 0.3;
  options.undropped_triples = 1000;
  const auto trainer = make_trainer(corpus.documents, corpus.links.kept, options);
  BOOST_TEST(error_of(held_out.learnt_leads(trainer->model())) > 0.2);
  for (int epoch = 0; epoch < 2; ++epoch) {
    trainer->train();
    const std::vector<float> leads = trainer->leads(held_out);
    const auto is_close = [](float a, float b) { return std::abs(a - b) <= 1e-3 * (1 + std::abs(b)); };
    BOOST_TEST(std::ranges::equal(leads, held_out.learnt_leads(trainer->model()), is_close));
  }
  BOOST_TEST(error_of(held_out.learnt_leads(trainer->model())) < 0.05);
}

}  // namespace breakeven::ssi
