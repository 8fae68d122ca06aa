#pragma once

#include <string>

namespace breakeven {

/// Text as one cell of a CSV file, which no spreadsheet runs as a formula. Text that starts with =, +, - or @, even
/// after spaces or control characters, gets an apostrophe in front unless it is a negative number: `-2+3` becomes
/// `'-2+3`, and `-2` stays. A cell with a semicolon or a tab is quoted too, since some spreadsheets split at those.
std::string csv_cell(std::string_view text);
void append_csv_cell(std::string_view text, std::string& row);

}  // namespace breakeven
