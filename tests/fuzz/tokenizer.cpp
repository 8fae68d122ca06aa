// The tuned engines, with their SIMD tokenizer, must give the matrix of the paper's plain one. A term must
// also be folded for good: read as text, it gives itself.
#include <algorithm>
#include <cmath>

#include "impls/tfidf/tfidf.hpp"
#include "tests/fuzz/fuzz.hpp"

void breakeven::fuzz::try_input(std::string_view input) {
  using namespace tfidf;
  CorpusBuffer corpus;
  for (const std::string& document : parts_of(input, 4)) corpus.add(document);

  static const auto reference = make_engine({.method = Method::paper, .paper = {.expected_terms = 4096}});
  static const std::array engines{make_engine({}),
                                  make_engine({.backend = Backend::omp, .threads = 2, .tuned = {.chunk_bytes = 64}})};
  const Matrix& expected = reference->vectorise(corpus.view());
  for (const auto& engine : engines) {
    const Matrix& found = engine->vectorise(corpus.view());
    const auto same = [&](auto array) { return std::ranges::equal(found.*array, expected.*array); };
    const auto close = [](float one, float other) { return std::abs(one - other) <= 1e-5F * other; };
    require(same(&Matrix::term_text) && same(&Matrix::term_offsets) && same(&Matrix::frequencies), "the terms agree");
    require(same(&Matrix::row_offsets) && same(&Matrix::columns), "the rows agree");
    require(std::ranges::equal(found.values, expected.values, close), "the weights agree");
  }

  static const auto unstemmed = make_engine({.stem = false, .stop_words = Names()});
  const Matrix once = std::move(unstemmed->vectorise(corpus.view()));
  corpus.clear();
  for (std::size_t column = 0; column < once.terms(); ++column) corpus.add(once.term(column));
  const Matrix& twice = unstemmed->vectorise(corpus.view());
  require(
      std::ranges::equal(twice.term_text, once.term_text) && std::ranges::equal(twice.term_offsets, once.term_offsets),
      "folding again changes nothing");
}
