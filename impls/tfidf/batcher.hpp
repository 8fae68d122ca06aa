#pragma once

#include "harness/runtime/names.hpp"
#include "impls/tfidf/tfidf.hpp"

namespace breakeven::tfidf {

/// Takes documents one at a time, and adds them to an engine in batches that are large enough for all its threads.
class Batcher {
 public:
  /// An error calls document d `names[d]`, and the list may grow as the documents come. Both must outlive the batcher.
  Batcher(Engine& engine, const Names& names) : engine_(engine), names_(names) {}

  /// Copies the text. Throws an InputError if the engine refuses this document, or an earlier one of its batch.
  void add(std::string_view document);

  /// Returns the matrix of all documents, which lasts as Engine::finish says. It throws as `add` does.
  Matrix& finish();

 private:
  void flush();

  Engine& engine_;
  const Names& names_;
  CorpusBuffer batch_;
};

}  // namespace breakeven::tfidf
