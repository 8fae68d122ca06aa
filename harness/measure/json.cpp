#include "harness/measure/json.hpp"

#include <cmath>

namespace breakeven {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample, process, round, seconds, lost_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(QualityPoint, round, seconds, quality)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Traffic, host_read, host_write, to_device, from_device, device_read, device_write,
                                   device_cache_read, file_read, file_write, file_sync)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Work, bytes, items, traffic, input_share, host_fallback_bytes, counters, input_size)

void to_json(Json& json, const Result& result) {
  // JSON has no NaN or infinity, which a diverging run can produce.
  Result finite = result;
  std::erase_if(finite.work.counters, [](const auto& counter) { return !std::isfinite(counter.second); });
  std::erase_if(finite.quality, [](const QualityPoint& point) { return !std::isfinite(point.quality); });
  json = Json::array(
      {finite.status, finite.note, finite.samples, finite.phases, finite.quality, finite.work, finite.disturbed});
}

void from_json(const Json& json, Result& result) {
  result = {json.at(0), json.at(1), json.at(2), json.at(3), json.at(4), json.at(5), json.at(6)};
}

void to_json(Json& json, const Policy& policy) {
  json = {{"min_repetitions", policy.min_repetitions},
          {"max_repetitions", policy.max_repetitions},
          {"budget", policy.budget},
          {"precision", policy.precision},
          {"training_budget", policy.training_budget},
          {"attempts", policy.attempts},
          {"processes", policy.processes}};
  if (policy.energy) json["energy"] = true;
  if (!policy.phases) json["phases"] = false;
}

void from_json(const Json& json, Policy& policy) {
  policy = {json.at("min_repetitions"), json.at("max_repetitions"),  json.at("budget"),
            json.at("precision"),       json.at("training_budget"),  json.at("attempts"),
            json.at("processes"),       json.value("energy", false), json.value("phases", true)};
}

void to_json(Json& json, const Context& context) {
  json = Json::array({context.seed, context.device, percent_encode(context.user_input.string()),
                      percent_encode(context.scratch.string()), context.process});
}

void from_json(const Json& json, Context& context) {
  context = {json.at(0), json.at(1), percent_decode(json.at(2).get<std::string>()),
             percent_decode(json.at(3).get<std::string>()), json.at(4)};
}

Json value_json(const Value& value) {
  if (const auto* word = std::get_if<std::string>(&value)) return *word;
  const double number = std::get<double>(value);
  return number == std::floor(number) ? Json(static_cast<std::int64_t>(number)) : Json(number);
}

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace breakeven
