// A path of records, a field's path and a document. Whatever is printed must be lines of JSON.
#include <nlohmann/json.hpp>

#include "impls/xml/query/query.hpp"
#include "impls/xml/xml.hpp"
#include "tests/fuzz/fuzz.hpp"

void breakeven::fuzz::try_input(std::string_view input) {
  using namespace xml;
  const Names parts = parts_of(input, 3);
  const Query query = Query::of_records(parts[0], {"field=" + parts[1]}, false);
  Parser parser;
  const Tree& tree = parser.parse(parts[2]);
  if (tree.summary.was_expanded) return;
  std::string lines;
  try {
    SubtreeQuery(query).answer({{parts[2]}, tree}, {0, tree.elements.size(), Path::start}, lines);
  } catch (const Fault&) {
  }
  for (const std::string& line : split(lines, '\n'))
    require(line.empty() || nlohmann::json::accept(line), "a record is JSON");
}
