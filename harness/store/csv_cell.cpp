#include "harness/store/csv_cell.hpp"

#include "harness/runtime/names.hpp"
#include "harness/runtime/quantity.hpp"

namespace breakeven {

void append_csv_cell(std::string_view text, std::string& row) {
  const auto* first = std::ranges::find_if(text, [](unsigned char byte) { return byte > ' '; });
  const bool is_formula = first != text.end() && contains(std::string_view("=+-@"), *first) && !parse_number(text);
  const auto needs_quotes = [](char byte) {
    return byte == ',' || byte == ';' || byte == '"' || byte == '\t' || byte == '\r' || byte == '\n';
  };
  const std::string_view quote = std::ranges::any_of(text, needs_quotes) ? "\"" : "";
  row.append(quote).append(is_formula ? "'" : "");
  for (std::size_t end = 0; (end = text.find('"') + 1) > 0; text.remove_prefix(end))
    row.append(text.substr(0, end)) += '"';
  row.append(text).append(quote);
}

std::string csv_cell(std::string_view text) {
  std::string cell;
  append_csv_cell(text, cell);
  return cell;
}

}  // namespace breakeven
