// Another tool's JSON, and a command's words. What is accepted must be fit to compare.
#include <cmath>
#include <set>

#include "harness/adapters/result_formats.hpp"
#include "harness/adapters/words.hpp"
#include "tests/fuzz/fuzz.hpp"

void breakeven::fuzz::try_input(std::string_view input) {
  const Names parts = parts_of(input, 2);
  if (!parts[1].empty()) require(!split_words(parts[1]).empty(), "a command has a program");
  std::set<std::string> ids;
  for (const StoredCase& c : parse_tool_results(parts[0], "input").cases) {
    require(ids.insert(c.id).second, "ids differ");
    if (!c.is_timed()) continue;
    require(std::isnormal(compare_runs({c.processes}, {c.processes}, 0.05, {}).high), "a comparison gives numbers");
  }
}
