#include "harness/store/table.hpp"

#include <fmt/format.h>

#include "harness/measure/json.hpp"

namespace breakeven {

std::string text_table(const std::vector<Names>& rows) {
  const std::size_t columns = rows.front().size() - 1;
  std::vector<std::size_t> widths(columns);
  for (const Names& row : rows) {
    for (std::size_t i = 0; i + 1 < columns; ++i) widths[i] = std::max(widths[i], row[i].size() + 2);
  }
  std::string text;
  for (const Names& row : rows) {
    for (std::size_t i = 0; i < columns; ++i) text += fmt::format("{:<{}}", plain_text(row[i]), widths[i]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
    if (&row != &rows.front() && !row.back().empty())
      text += fmt::format("{:<{}}{}\n", "", widths.front(), plain_text(row.back()));
  }
  return text;
}

std::string markdown_table(const std::vector<Names>& rows) {
  std::string text;
  for (const Names& row : rows) {
    for (const std::string& cell : row) text += fmt::format("| {} ", markdown_text(cell));
    text += "|\n";
    if (&row == &rows.front()) text += fmt::format("|{}|\n", join(Names(row.size(), "---"), "|"));
  }
  return text;
}

std::string plain_text(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
  return Json::parse(json_text(text));  // mends what is not UTF-8
}

std::string markdown_text(const std::string& text) {
  std::string escaped;
  for (const char letter : plain_text(text)) {
    if (contains(std::string_view("\\`*_[]<>|&~$"), letter)) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string xml_text(const std::string& text) {
  std::string escaped;
  for (const char letter : plain_text(text)) {
    escaped += contains(std::string_view("<>&\""), letter) ? fmt::format("&#{};", static_cast<int>(letter))
                                                           : std::string(1, letter);
  }
  return escaped;
}

std::string format_change(double ratio) { return fmt::format("{:+.1f}%", 100 * (ratio - 1)); }

}  // namespace breakeven
