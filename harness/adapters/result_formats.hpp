#pragma once

#include "harness/store/stored_run.hpp"

namespace breakeven {

/// What a file of Google Benchmark, nvbench, pytest-benchmark or hyperfine says. A text is empty where it is silent.
struct ToolResults {
  std::string tool;
  std::string machine;
  /// In UTC, as run.json writes it.
  std::string date;
  std::string commit;
  bool dirty = false;
  /// Their ids differ: a name that comes again gets a number.
  std::vector<StoredCase> cases;
};

inline constexpr std::string_view hyperfine_name = "hyperfine";

/// Tells the tool by the JSON's shape. Throws an InputError that starts with `name` if it is none's, or is damaged.
ToolResults parse_tool_results(std::string_view text, const std::string& name);

}  // namespace breakeven
