#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "harness/runtime/error.hpp"
#include "harness/runtime/names.hpp"

namespace breakeven::datasets {

/// How a table is written, and where one of its columns is.
struct TableLayout {
  /// LF for a table of one column.
  char separator;
  /// Cells in a row, and the column's position among them.
  std::size_t width;
  std::size_t column;
  /// The line of the header, or zero if there is none. Rows up to it hold no data.
  std::size_t header_line;
  /// Whether rows that are not blank stand above the header.
  bool has_title;
  /// Whether a space follows every separator, and so is no part of the values.
  bool spaced;
};

class UnknownColumn : public InputError {
 public:
  using InputError::InputError;
};

/// Works the layout out from the table's first rows. `column` is a name, which implies a header, or a number from 1,
/// which implies none. Quotes around a number make it a name. Empty if the table has no rows; an InputError if it is
/// ambiguous or lacks the column.
std::optional<TableLayout> detect_layout(std::string_view text, std::size_t first_line, const std::string& name,
                                         const std::string& column, std::optional<char> separator);

}  // namespace breakeven::datasets
