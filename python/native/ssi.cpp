#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <mutex>

#include "impls/ssi/files/model_file.hpp"
#include "impls/ssi/fit.hpp"
#include "python/native/vectoriser.hpp"

namespace breakeven::python {
namespace {

tfidf::Options ssi_rules(std::size_t words, const std::optional<segment::Dictionary>& dictionary) {
  tfidf::Options options = ssi::vector_options(words);
  options.dictionary = dictionary;
  return options;
}

struct Training {
  std::size_t dimensions;
  std::size_t epochs;
  float rate;
  double holdout;
  std::uint64_t seed;
};

/// A trained model with its searcher, which serves one thread at a time.
class Index {
 public:
  /// Takes the documents that were added to `vectoriser`.
  Index(Vectoriser& vectoriser, const std::optional<segment::Dictionary>& dictionary) {
    stored_.index.documents = ssi::with_unit_rows(std::move(vectoriser.finish()));
    stored_.index.dictionary = dictionary;
    stored_.dictionary = dictionary ? dictionary->lines() : "";
  }

  explicit Index(const nb::bytes& path) {
    const std::string file(path.c_str(), path.size());
    const WithoutGil released;
    stored_ = ssi::read_model(file);
    if (stored_.dictionary.empty()) return;
    const Names lines = split(stored_.dictionary.substr(0, stored_.dictionary.size() - 1), '\n');
    stored_.index.dictionary = segment::Dictionary({lines.begin(), lines.end()});
  }

  /// `pairs` has each link's source and then its target.
  void train(const Input<std::uint32_t>& pairs, Names names, Training training, Place place) {
    const WithoutGil released;
    if (names.size() != documents()) throw InputError("there must be a name for each document");
    std::vector<ssi::Link> links;
    for (std::size_t i = 0; i + 1 < pairs.size(); i += 2) links.push_back({pairs.data()[i], pairs.data()[i + 1]});
    if (std::ranges::any_of(span_of(pairs), [this](std::uint32_t row) { return row >= documents(); }))
      throw InputError("a link names a document that is not there");
    stored_.names = std::move(names);
    stored_.seed = training.seed;
    stored_.links = ssi::hold_out(std::move(links), training.holdout, training.seed);
    const AtPlace at(place);
    SignalCheck check_signals;
    const ssi::Options options{.backend = place.backend(),
                               .threads = place.threads,
                               .seed = training.seed,
                               .dimensions = training.dimensions,
                               .rate = training.rate,
                               .bias = false};
    ssi::fit(stored_.index, stored_.links.kept, options, training.epochs, [&](const ssi::Epoch&) {
      check_signals();
      return true;
    });
  }

  /// Returns the rows and scores of each query's best documents.
  std::vector<std::vector<std::pair<std::uint32_t, double>>> search(const Texts& queries, std::size_t top,
                                                                    int threads) {
    const WithoutGil released;
    const std::lock_guard lock(searching_);
    if (!searcher_) searcher_.emplace(stored_.index, threads);
    SignalCheck check_signals;
    std::vector<std::vector<std::pair<std::uint32_t, double>>> answers;
    gatherer_.for_each_batch(queries, [&](tfidf::Corpus batch) {
      for (std::size_t query = 0; query < batch.documents; ++query, check_signals()) {
        auto& answer = answers.emplace_back();
        for (const ssi::Hit hit : searcher_->search(batch[query], top)) answer.emplace_back(hit.document, hit.score);
      }
    });
    return answers;
  }

  void save(const nb::bytes& path) const {
    const std::string file(path.c_str(), path.size());
    const WithoutGil released;
    ssi::write_model(file, stored_);
  }

  std::optional<std::pair<double, double>> held_out_errors(int threads) const {
    if (stored_.links.held_out.empty()) return std::nullopt;
    const WithoutGil released;
    return ssi::held_out_errors(stored_.index, stored_.links.held_out, stored_.seed, threads);
  }

  std::size_t documents() const { return stored_.index.documents.documents(); }
  bool has_terms() const { return stored_.index.documents.entries() > 0; }
  const Names& names() const { return stored_.names; }

 private:
  ssi::StoredModel stored_;
  std::mutex searching_;
  Gatherer gatherer_{{}, {is_ascii_space}};
  std::optional<ssi::Searcher> searcher_;
};

}  // namespace

void bind_ssi(nb::module_& module) {
  using namespace nb::literals;
  module.def("ssi_rules", ssi_rules, "words"_a, "dictionary"_a.none());
  nb::class_<Training>(module, "Training").def(nb::init<std::size_t, std::size_t, float, double, std::uint64_t>());
  nb::class_<Index>(module, "Index")
      .def(nb::init<Vectoriser&, const std::optional<segment::Dictionary>&>(), "vectoriser"_a, "dictionary"_a.none())
      .def(nb::init<const nb::bytes&>())
      .def("train", &Index::train)
      .def("search", &Index::search)
      .def("save", &Index::save)
      .def("held_out_errors", &Index::held_out_errors)
      .def("names", &Index::names)
      .def_prop_ro("documents", &Index::documents)
      .def_prop_ro("has_terms", &Index::has_terms);
}

}  // namespace breakeven::python
