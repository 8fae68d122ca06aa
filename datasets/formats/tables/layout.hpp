#pragma once

#include "datasets/formats/tables/column.hpp"

namespace breakeven::datasets {

/// How a table is written, and where the wanted columns are.
struct TableLayout {
  std::string file;
  Dialect dialect;
  /// A name for each column; a column without one goes by its number.
  Names names;
  /// The header's cells, if it has one.
  Names header;
  /// The cells of the line that the user has called the header, though columns go by their numbers.
  Names unused_header;
  /// Lines up to this one hold no rows.
  std::size_t header_line = 0;
  /// The cells in a row. Columns at the end that have no name may be left out, down to `least_width`.
  std::size_t width = 0;
  std::size_t least_width = 0;
  std::size_t column = 0;
  std::optional<std::size_t> id_column;
  /// Whether a space follows every separator, and so is no part of the values.
  bool is_spaced = false;

  bool fits(const Record& row) const;
};

/// Works the layout out from the table's first rows, and blanks out the titles and comments above them. `like`, unless
/// it is null, is a table that this one must match. Nothing if there are no rows; an InputError if two readings fit, or
/// none has the column.
std::optional<TableLayout> read_layout(BlockReader& blocks, const ColumnFormat& format, const TableLayout* like,
                                       Names& notes);

}  // namespace breakeven::datasets
