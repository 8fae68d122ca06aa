#pragma once

#include <map>

#include "harness/measure/workload.hpp"

namespace breakeven {

/// The values asked for one key, and where: "FILE:LINE" or "--set".
struct Choice {
  std::vector<Value> values;
  std::string where;
};

/// Choices by key: backend, variant, scope, dataset or an axis. It stands for every case that combines them.
using Selection = std::map<std::string, Choice>;

inline constexpr std::size_t most_cases = 100'000;

Names selection_keys(const Description& description);

/// Throws an InputError with the nearest valid name if the key or the value is unknown.
Value parse_setting(const Description& description, const std::string& key, std::string_view text);

/// Reads arguments of the form KEY=V1,V2.
Selection parse_settings(const Description& description, const Names& settings);

/// The selection that holds this case alone.
Selection selection_of(const Case& c);

/// The cases that exist, in a stable order. A key that is left out means every backend, every variant, the resident
/// and end-to-end scopes, the first data set, or an axis's default. An axis multiplies only the cases it applies to.
std::vector<Case> expand(const Workload& workload, const Selection& selection, Scale scale);

}  // namespace breakeven
