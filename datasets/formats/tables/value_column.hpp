#pragma once

#include "datasets/formats/tables/column.hpp"

namespace breakeven::datasets {

/// Returns why a value is refused, or null if it is taken. It is called on several threads.
using ValueRule = std::function<const char*(std::string_view value)>;

/// Visits a column whose values can be written one a line, since it refuses those with a line break. Empty values, and
/// those with spaces around them, are kept, and `notes` counts them. The visitor may throw Enough.
void read_values(ColumnReader& reader, TextReader text, Names& notes, const RowVisitor& visit,
                 const ValueRule& rule = {});

}  // namespace breakeven::datasets
