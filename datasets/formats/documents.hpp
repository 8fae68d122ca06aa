#pragma once

#include "datasets/formats/id_columns.hpp"

namespace breakeven::datasets {

/// With neither `lines` nor a column, each file is a document.
struct DocumentFormat {
  bool lines = false;
  ColumnFormat table;
  Encoding encoding;
  /// The number of a file's first line or row, if the user gave one. It is 1 otherwise.
  std::optional<std::size_t> first_id;
  /// Whether to take a corpus in a script without spaces that has not been cut into words.
  bool allows_uncut = false;

  bool splits_files() const { return lines || !table.column.empty(); }
  /// Whether documents go by numbers that the user has not chosen.
  bool numbers_by_default() const { return splits_files() && table.id_column.empty() && !first_id; }
};

using DocumentVisitor = std::function<void(const std::string& name, std::string_view text)>;

/// Visits the documents of folders, archives and files in order, as UTF-8, and returns what the user should be told.
/// A file is named by its relative path, and a line or a row by its id or else its number. Where there are several
/// files, a path or a number starts with its file's name. The visitor may throw Enough. `id_columns`, if given, learns
/// which columns could have named documents that are numbered by default.
Names read_documents(const Names& paths, const DocumentFormat& format, int threads, const DocumentVisitor& visit,
                     IdColumns* id_columns = nullptr);

}  // namespace breakeven::datasets
