#pragma once

#include <optional>

#include "datasets/io/decoder.hpp"
#include "impls/xml/source.hpp"

namespace breakeven::xml {

/// Reads a regular file as it is, long stretches on several threads.
Source file_source(const std::string& path, int threads);

/// A user's document, as UTF-8. Text that is UTF-8 already is not checked here, since the parser does that faster.
class DocumentInput {
 public:
  /// Opens a file, standard input, or a folder or an archive of one file.
  DocumentInput(const std::string& path, const datasets::Encoding& encoding);
  /// Takes bytes that may be compressed.
  explicit DocumentInput(datasets::Stream bytes);
  DocumentInput(const DocumentInput&) = delete;
  DocumentInput& operator=(const DocumentInput&) = delete;

  /// A fault of this document as the user is told it: with the file, and for bytes that are not UTF-8, the ways on.
  InputError error_for(const SyntaxError& fault) const;

  /// What the user should hear of, once it has been read.
  const Names& notes() const { return notes_; }

  /// The document as a source, if it is a regular file that needs neither decompressing nor converting.
  std::optional<Source> source(int threads);

  /// The path of that file.
  const std::string& path() const { return decoder_.name(); }

  /// It can be run once, while this object lives. Bytes that are no character throw a SyntaxError.
  Feed feed();

 private:
  Names notes_;
  datasets::Encoding encoding_;
  datasets::Decoder decoder_;
};

}  // namespace breakeven::xml
