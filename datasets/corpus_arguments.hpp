#pragma once

#include "datasets/flags.hpp"
#include "harness/measure/command.hpp"

namespace breakeven::datasets {

/// The arguments by which a tool takes a corpus.
class CorpusArguments {
 public:
  std::vector<Option> options();

  /// Throws if `output` is one of the inputs, or lies in one.
  void refuse_output(const std::filesystem::path& output, Names other_inputs) const;

  /// Hands over each document's text, once its name is in names(). `id_columns`, if given, learns which columns could
  /// have named the documents.
  void read(const std::function<void(std::string_view)>& take, int threads, IdColumns* id_columns = nullptr);

  /// It holds for the tool's other text files too.
  DocumentFormat format() const { return input_.document_format(); }

  const Names& paths() const { return paths_; }
  /// With line breaks escaped.
  const Names& names() const { return names_; }
  /// The first megabyte or so, as one document.
  const std::string& first_text() const { return first_text_; }

 private:
  void note_repeated_paths() const;

  Names paths_;
  InputFlags input_{InputFlags::Kind::corpus};
  Names names_;
  std::string first_text_;
};

}  // namespace breakeven::datasets
