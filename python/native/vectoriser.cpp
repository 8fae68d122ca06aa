#include "python/native/vectoriser.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <atomic>

#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/core/alphabet.hpp"
#include "impls/tfidf/core/porter.hpp"

namespace breakeven::python {
namespace {

/// Python shows this only through str.lower, which needs the GIL, so each answer is kept.
tfidf::Casing pythons_casing(char32_t code) {
  constexpr std::size_t code_points = 0x110000;
  static std::array<std::atomic<std::uint8_t>, code_points> known;  // one more than the answer
  if (known[code] == 0) {
    const WithGil held;
    const auto word_goes_on = [code](const char* ending) {
      const nb::object word = nb::steal(PyUnicode_FromFormat("a%c%c%s", int{U'Σ'}, static_cast<int>(code), ending));
      if (!word.is_valid()) throw nb::python_error();
      return PyUnicode_ReadChar(word.attr("lower")().ptr(), 1) == U'σ';
    };
    using enum tfidf::Casing;
    known[code] = 1 + static_cast<std::uint8_t>(word_goes_on("") ? cased : word_goes_on("a") ? ignorable : uncased);
  }
  return static_cast<tfidf::Casing>(known[code] - 1);
}

/// Python's tables of Unicode may be newer or older than utf8proc's. The first two need no GIL.
constexpr tfidf::Characters pythons_characters{
    [](char32_t code) { return code == '_' || Py_UNICODE_ISALNUM(code); },
    [](char32_t code) { return static_cast<char32_t>(Py_UNICODE_TOLOWER(code)); }, pythons_casing};

Gatherer::Rules gathering_for(const tfidf::Options& options) {
  if (options.dictionary) return {is_ascii_space};
  const bool settles = options.tokens == tfidf::TokenRule::sklearn && options.folding == tfidf::Folding::lower_case;
  const auto settle = [](std::span<char> text) { tfidf::settle_case(text, &pythons_characters); };
  return {[](char last) { return tfidf::ends_document(last) && last != '_'; }, settles ? +settle : nullptr};
}

std::vector<std::uint32_t> ask_python(nb::handle choose, const tfidf::Matrix& terms, std::size_t documents,
                                      const tfidf::SumCounts& sum_counts) {
  const WithGil held;
  const auto totals = [&] { return own_in_numpy<std::uint64_t>(make_at({}, sum_counts)); };
  const std::vector<std::uint32_t> frequencies(terms.frequencies.begin(), terms.frequencies.end());
  const auto columns = nb::cast<Input<std::uint32_t>>(
      choose(own_in_numpy<std::uint32_t>(frequencies), documents, nb::cpp_function(totals)));
  return {columns.data(), columns.data() + columns.size()};
}

tfidf::Options sklearn_rules(bool lowercase, bool drops_single_characters, Names stop_words, bool stem,
                             std::pair<std::size_t, std::size_t> ngrams, std::string_view tf, std::string_view idf,
                             std::string_view norm) {
  tfidf::Options options = tfidf::sklearn_options();
  options.folding = lowercase ? tfidf::Folding::lower_case : tfidf::Folding::none;
  options.drops_single_characters = drops_single_characters;
  options.stop_words = std::move(stop_words);
  options.stem = stem;
  options.ngrams = {ngrams.first, ngrams.second};
  options.formula = {.tf = parse_enum<tfidf::TermFrequency>("tf", tf, tfidf::term_frequency_names),
                     .idf = parse_enum<tfidf::Idf>("idf", idf, tfidf::idf_names),
                     .norm = parse_enum<tfidf::Norm>("norm", norm, tfidf::norm_names)};
  options.characters = &pythons_characters;
  return options;
}

void make_model(tfidf::Model* place, const tfidf::Options& rules, const Input<std::int64_t>& offsets,
                const Input<std::uint8_t>& text, const Input<double>& idf) {
  tfidf::Model model{.options = rules,
                     .term_offsets = {offsets.data(), offsets.data() + offsets.size()},
                     .term_text = std::string(text_of(text)),
                     .idf = {idf.data(), idf.data() + idf.size()}};
  model.check();
  new (place) tfidf::Model(std::move(model));
}

nb::object widened(const HostArray<float>& values, int threads) {
  constexpr std::size_t values_a_task = std::size_t{1} << 18;
  HostArray<double> wide;
  {
    const WithoutGil released;
    wide.resize(values.size());
    const auto widen = [&](std::size_t first, std::size_t count) { std::copy_n(&values[first], count, &wide[first]); };
    parallel_for(values.size(), values_a_task, widen, threads);
  }
  return take_as_numpy<double>(wide);
}

/// Returns the rows, the terms' offsets and text, and their document frequencies.
nb::tuple fit_corpus(Vectoriser& vectoriser, nb::handle choose, bool as_doubles) {
  tfidf::Matrix& matrix = vectoriser.finish(choose);
  return nb::make_tuple(vectoriser.take_rows(matrix, as_doubles), take_as_numpy<std::int64_t>(matrix.term_offsets),
                        take_as_numpy<std::uint8_t>(matrix.term_text),
                        take_as_numpy<std::uint32_t>(matrix.frequencies));
}

nb::tuple transform_corpus(Vectoriser& vectoriser, const tfidf::Model& model, bool as_doubles) {
  return vectoriser.take_rows(vectoriser.finish(model), as_doubles);
}

std::string porter_stem(std::string word) {
  word.resize(tfidf::Porter::stem(word.data(), word.size()));
  return word;
}

}  // namespace

Vectoriser::Vectoriser(tfidf::Options rules, Place place, bool prunes)
    : place_(place), gatherer_(place, gathering_for(rules)) {
  rules.backend = place.backend();
  rules.threads = place.threads;
  rules.tuned.pins_result = false;  // Python takes the arrays away
  if (prunes) rules.pruning.choose = [this](const auto&... arguments) { return ask_python(choose_, arguments...); };
  engine_ = make_at(place, [&] { return tfidf::make_engine(rules); });
}

void Vectoriser::add(const Texts& texts) {
  spare_values_.hand_back();
  spare_columns_.hand_back();
  const WithoutGil released;
  gatherer_.for_each_batch(texts, [this](Gatherer::Batch batch) { engine_->add(batch, batch.is_rewritten); });
}

tfidf::Matrix& Vectoriser::finish(nb::handle choose) {
  choose_ = choose;
  const WithoutGil released;
  return engine_->finish();
}

tfidf::Matrix& Vectoriser::finish(const tfidf::Model& model) {
  const WithoutGil released;
  return engine_->finish(model);
}

nb::tuple Vectoriser::take_rows(tfidf::Matrix& matrix, bool as_doubles) {
  return nb::make_tuple(as_doubles ? widened(matrix.values, place_.threads) : spare_values_.lend<float>(matrix.values),
                        spare_columns_.lend<std::uint32_t>(matrix.columns),
                        take_as_numpy<std::int64_t>(matrix.row_offsets));
}

void bind_tfidf(nb::module_& module) {
  using namespace nb::literals;
  const nb::class_<tfidf::Options> rules(module, "TermRules");
  module.def("sklearn_rules", sklearn_rules);
  module.def("porter_stem", porter_stem);
  module.attr("longest_ngram") = tfidf::Ngrams::longest;
  nb::class_<tfidf::Model>(module, "Model").def("__init__", make_model);
  nb::class_<Vectoriser>(module, "Vectoriser")
      .def(nb::init<tfidf::Options, Place, bool>())
      .def("add", &Vectoriser::add)
      .def("fit", fit_corpus, "choose"_a.none(), "as_doubles"_a)
      .def("transform", transform_corpus);
}

}  // namespace breakeven::python
