#pragma once

#include <functional>

#include "datasets/text_column.hpp"

namespace breakeven::datasets {

/// With neither `lines` nor a column, each file is a document.
struct DocumentFormat {
  bool lines = false;
  /// A column of a table, or a field of JSON Lines; and the encoding of any text.
  ColumnFormat table;
};

using DocumentVisitor = std::function<void(const std::string& name, std::string_view text)>;

/// Visits the documents of folders, archives and files in order, as UTF-8, and returns what the user should be told.
/// Files are sorted by the bytes of their relative paths, which name them; lines and rows are named by their numbers.
/// Where there are several files, a name starts with its file's. Folders and files of lines are read a part at a time.
/// The visitor may throw Enough.
Names read_documents(const Names& paths, const DocumentFormat& format, int threads, const DocumentVisitor& visit);

}  // namespace breakeven::datasets
