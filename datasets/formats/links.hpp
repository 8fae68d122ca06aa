#pragma once

#include <cstdint>

#include "datasets/formats/documents.hpp"

namespace breakeven::datasets {

/// The documents that links may name, and how they were read.
struct LinkedDocuments {
  const Names& names;
  const DocumentFormat& format;
  const IdColumns& id_columns;
  /// The value of --link-columns, if it was given.
  std::string link_columns;
};

/// Reads a pair of names from each line. docs/input.md has the rules. `notes` gets what was left out. Throws an
/// InputError if the links seem to be meant by other names than the documents have.
LinkPairs read_links(TextReader text, const LinkedDocuments& documents, Names& notes);

}  // namespace breakeven::datasets
