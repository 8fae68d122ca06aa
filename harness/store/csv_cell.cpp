#include "harness/store/csv_cell.hpp"

#include "harness/runtime/names.hpp"
#include "harness/runtime/quantity.hpp"

namespace breakeven {

std::string csv_cell(std::string text) {
  const auto first = std::ranges::find_if(text, [](unsigned char byte) { return byte > ' '; });
  if (first != text.end() && contains(std::string_view("=+-@"), *first) && !parse_number(text)) text.insert(0, "'");
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  return '"' + join(split(text, '"'), "\"\"") + '"';
}

}  // namespace breakeven
