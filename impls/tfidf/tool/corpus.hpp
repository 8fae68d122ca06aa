#pragma once

#include "datasets/flags.hpp"
#include "harness/measure/command.hpp"
#include "impls/tfidf/tfidf.hpp"

namespace breakeven::tfidf {

/// The arguments by which a tool takes a corpus.
class CorpusArguments {
 public:
  std::vector<Option> options();

  /// Throws if `output` is one of the inputs, or lies in one.
  void refuse_output(const std::filesystem::path& output, Names other_inputs) const;

  /// `id_columns`, if given, learns which columns could have named the documents.
  Matrix& vectorise(Engine& engine, int threads, datasets::IdColumns* id_columns = nullptr);

  /// It holds for the tool's other text files too.
  datasets::DocumentFormat format() const { return input_.document_format(); }

  const Names& paths() const { return paths_; }
  /// With line breaks escaped.
  const Names& names() const { return names_; }
  /// The first megabyte or so, as one document.
  const std::string& first_text() const { return first_text_; }

 private:
  void note_repeated_paths() const;

  Names paths_;
  datasets::InputFlags input_{datasets::InputFlags::Kind::corpus};
  Names names_;
  std::string first_text_;
};

}  // namespace breakeven::tfidf
