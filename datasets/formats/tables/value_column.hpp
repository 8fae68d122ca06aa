#pragma once

#include <deque>

#include "datasets/formats/tables/column.hpp"

namespace breakeven::datasets {

/// The values of a column, held in memory. None holds a line break, so they can be written one a line.
class ValueColumn {
 public:
  /// Reads at most `most` values. Empty values, and those with spaces around them, are kept, and `notes` counts them.
  ValueColumn(ColumnReader& reader, TextReader text, Names& notes, std::size_t most = SIZE_MAX);
  ValueColumn(const ValueColumn&) = delete;
  ValueColumn& operator=(const ValueColumn&) = delete;

  const std::vector<std::string_view>& values() const { return values_; }

 private:
  void add(std::string_view value);

  /// The values end to end. None of these strings grows past its capacity, so the views stay valid.
  std::deque<std::string> texts_;
  std::vector<std::string_view> values_;
};

}  // namespace breakeven::datasets
