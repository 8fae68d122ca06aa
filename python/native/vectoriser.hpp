#pragma once

#include "impls/tfidf/tfidf.hpp"
#include "python/native/spare_memory.hpp"
#include "python/native/texts.hpp"

namespace breakeven::python {

/// A TF-IDF engine that takes Python's texts. Python gives it to one thread at a time.
class Vectoriser {
 public:
  /// With `prunes`, each finish() takes a function that chooses the terms.
  Vectoriser(tfidf::Options rules, Place place, bool prunes);
  Vectoriser(const Vectoriser&) = delete;
  Vectoriser& operator=(const Vectoriser&) = delete;

  void add(const Texts& texts);

  /// End the corpus, as the engine's functions do. `choose(frequencies, documents, sum_counts)` returns the columns
  /// that stay.
  tfidf::Matrix& finish(nb::handle choose = {});
  tfidf::Matrix& finish(const tfidf::Model& model);

  /// Takes the values, the columns and the row offsets, which is SciPy's order, out of what finish() has returned.
  nb::tuple take_rows(tfidf::Matrix& matrix, bool as_doubles);

  Place place() const { return place_; }

 private:
  Place place_;
  Gatherer gatherer_;
  nb::handle choose_;
  std::unique_ptr<tfidf::Engine> engine_;
  SpareMemory<float> spare_values_;
  SpareMemory<std::uint32_t> spare_columns_;
};

}  // namespace breakeven::python
