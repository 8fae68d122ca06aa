#pragma once

#include <nlohmann/json.hpp>

#include "harness/measure/timing/result.hpp"

/// How the harness's own processes exchange these types. No stored file depends on it.
namespace breakeven {

using Json = nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PhaseTime, phase, clock, seconds, calls)
void to_json(Json& json, const Result& result);
void from_json(const Json& json, Result& result);
void to_json(Json& json, const Policy& policy);
void from_json(const Json& json, Policy& policy);
void to_json(Json& json, const Context& context);
void from_json(const Json& json, Context& context);

Json value_json(const Value& value);

/// Replaces bytes that are not UTF-8, as a user's file name may hold, where dump() would throw.
std::string json_text(const Json& json, int indent = -1);

}  // namespace breakeven
