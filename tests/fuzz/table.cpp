// Columns, lines and links, with their encodings and separators left to be detected.
#include "datasets/documents.hpp"
#include "datasets/links.hpp"
#include "datasets/text.hpp"
#include "tests/fuzz/fuzz.hpp"

void breakeven::fuzz::try_input(std::string_view input) {
  using namespace datasets;
  const auto require_utf8 = [](const std::string& /*name*/, std::string_view text) {
    Names notes;
    if (text.find('\0') == std::string::npos) decode_text(" " + std::string(text), "value", "", notes);
    require(notes.empty(), "a value is UTF-8");
  };
  const std::array<ColumnFormat, 3> formats{{{}, {.column = "2"}, {.column = "text"}}};
  switch (const std::size_t choice = input.size() % 6; choice) {
    case 3: read_documents({scratch_file("rows.csv", input)}, {.table = formats[2]}, 1, require_utf8); break;
    case 4: read_documents({scratch_file("lines.txt", input)}, {.lines = true}, 1, require_utf8); break;
    case 5:
      for (const auto& [source, target] : read_links(std::string(input), "links", {"a.txt", "b.txt", "c/d.txt"}).pairs)
        require(source < 3 && target < 3, "a link joins documents");
      break;
    default:
      const TextColumn column(std::string(input), "table", formats.at(choice));
      for (const std::string_view value : column.values()) require_utf8("", value);
  }
}
