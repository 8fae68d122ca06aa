#pragma once

#include "harness/advise/criteria.hpp"
#include "harness/advise/recommendation.hpp"
#include "harness/measure/json.hpp"

namespace breakeven {

inline constexpr int advice_format_version = 1;

struct Advice {
  const Description* workload;
  /// A data set's name, or the path given with --input.
  std::string input;
  std::optional<double> whole_size;
  Json machine;
  /// The machine whose GPU stands in for the missing one, or null.
  Json reference_machine;
  /// The scopes that its run cannot estimate.
  Names unswept_scopes;
  Trials trials;
  std::vector<Criterion> criteria;
  /// Or the reason why there is none.
  std::variant<Recommendation, std::string> recommendation;
};

std::string advice_text(const Advice& advice);
Json advice_json(const Advice& advice);

}  // namespace breakeven
