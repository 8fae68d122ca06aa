#pragma once

#include "datasets/documents.hpp"
#include "harness/measure/command.hpp"
#include "impls/tfidf/tfidf.hpp"

namespace breakeven::tfidf {

/// The arguments by which a tool takes a corpus.
class CorpusArguments {
 public:
  std::vector<Option> options();

  /// Throws if `output` is one of the inputs, or lies in one.
  void refuse_output(const std::filesystem::path& output, Names other_inputs) const;

  Matrix& vectorise(Engine& engine, int threads);

  const Names& paths() const { return paths_; }
  /// With line breaks escaped.
  const Names& names() const { return names_; }
  /// The first megabyte or so, as one document.
  const std::string& first_text() const { return first_text_; }

 private:
  void note_repeated_paths() const;

  Names paths_;
  datasets::DocumentFormat format_;
  Names names_;
  std::string first_text_;
};

}  // namespace breakeven::tfidf
