#pragma once

#include "datasets/dictionary_arguments.hpp"
#include "datasets/flags.hpp"
#include "harness/mpi/ranks_tool.hpp"

namespace breakeven::datasets {

/// The arguments by which a tool takes a corpus.
class CorpusArguments {
 public:
  std::vector<Option> options();

  /// Returns the same flags for another corpus.
  CorpusArguments with_paths(Names paths) const;

  bool has_dictionary() const { return !dictionary_.paths().empty(); }

  /// Throws if `output` is one of the inputs, or lies in one.
  void refuse_output(const std::filesystem::path& output, Names other_inputs) const;

  /// Returns the dictionary of --dict, if that is given. `Compiler` is segment::Compiler.
  template <class Compiler>
  auto load_dictionary() const {
    dictionary_.check(paths_);
    return dictionary_.paths().empty() ? std::nullopt
                                       : std::optional(datasets::load_dictionary(dictionary_.read(), Compiler()));
  }

  /// How the batches are read. For a GPU, they are large from the start and in pinned memory, if `has_gpu` holds once
  /// the worker has done its earlier job.
  struct Reading {
    int threads;
    bool expects_gpu = false;
    std::function<bool()> has_gpu = [] { return false; };
    /// If given, it learns which columns could have named the documents.
    IdColumns* id_columns = nullptr;
    /// If given, it learns the links of the corpus, which must be of MediaWiki exports.
    WikiLinks* wiki_links = nullptr;
    /// The caller has a dictionary from elsewhere than --dict.
    bool will_be_cut = false;
    /// If given, all ranks read together, and this one gets its share.
    const ToolRank* rank = nullptr;
  };

  /// Reads the corpus, while `take` works on its batches on the worker's thread.
  void read(Background& worker, const Reading& reading, const std::function<void(const Batch&)>& take);

  /// Returns an engine's refusal of a document, with that document's name in place of its number.
  InputError refusal_of(std::size_t document, const std::string& cause) const;

  /// It holds for the tool's other text files too.
  DocumentFormat format() const { return input_.document_format(); }

  const Names& paths() const { return paths_; }
  const DocumentNames& names() const { return names_; }
  /// The first megabyte or so, as one document.
  const std::string& first_text() const { return first_text_; }

 private:
  Names notes_on_repeated_paths() const;
  void refuse_repeated_ids(const ToolRank& rank) const;

  Names paths_;
  InputFlags input_{InputFlags::Kind::corpus};
  DictionaryArguments dictionary_;
  DocumentNames names_;
  std::string first_text_;
};

}  // namespace breakeven::datasets
