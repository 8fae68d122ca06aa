#pragma once

#include "datasets/formats/tables/column.hpp"
#include "impls/recode/recode.hpp"
#include "impls/recode/tool/folder.hpp"

namespace breakeven::recode {

struct MergeRequest {
  /// MAIN, and then the deltas.
  Names files;
  std::filesystem::path out;
  datasets::ColumnFormat format;
  datasets::Encoding encoding;
  /// If these or the format's column are not asked for, they are as an earlier output that is MAIN has them.
  bool is_numeric;
  std::optional<bool> is_binary;
  int threads;
  /// Returns the engine for a column of so many references.
  std::function<std::unique_ptr<Engine>(std::size_t references)> make_engine;
};

/// Merges the deltas into MAIN, writes the output folder, and returns the start of a summary.
std::string merge_files(MergeRequest request);

}  // namespace breakeven::recode
