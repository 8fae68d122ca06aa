#include "harness/advise/answer.hpp"

#include <fmt/format.h>

#include "harness/advise/recommendation_text.hpp"
#include "harness/advise/testbed.hpp"
#include "harness/measure/machine.hpp"
#include "harness/store/stored_run.hpp"
#include "harness/store/table.hpp"

namespace breakeven {
namespace {

using enum BreakEven::Kind;

/// Those that both sides of the workload offer.
std::vector<Setup> setups_of(const Description& workload) {
  std::vector<Setup> offered;
  for (const Setup setup : setups) {
    const auto offers = [&](const Variant& variant) {
      return variant.backend == Backend::cuda && contains(variant.scopes, setup.scope);
    };
    if (std::ranges::any_of(workload.variants, offers)) offered.push_back(setup);
  }
  return offered;
}

std::string verdict_text(const std::vector<SizePoint>& points, const Axis& axis) {
  const BreakEven found = find_break_even(points);
  const auto size = [&](double value) { return format_size(axis, value); };
  if (found.kind == never)
    return (points.back().gpu_speed_up() > 1 ? "not clearly, up to " : "never, up to ") + size(points.back().size);
  if (found.kind == always) return "always, from " + size(found.size);
  if (found.kind == sometimes)
    return "only at " + size(found.low) + (found.low == found.high ? "" : " to " + size(found.high));
  if (found.low == 0) return fmt::format("from {} (clearly from {})", size(found.size), size(found.high));
  return fmt::format("from {} ({} to {})", size(found.size), size(found.low), size(found.high));
}

const char* why_unanswered(const Trials& trials, Setup setup) {
  return disturbed_sizes(trials, setup).empty() ? "not measured" : "disturbed";
}

std::string disturbance_text(const Advice& advice) {
  std::string text;
  for (const Setup setup : setups) {
    Names sizes;
    for (const double size : disturbed_sizes(advice.trials, setup))
      sizes.push_back(format_size(*advice.workload->size_axis(), size));
    if (!sizes.empty()) text += fmt::format("  {}: {}\n", setup.name(), join(sizes));
  }
  if (text.empty()) return text;
  return "Other work on this machine disturbed these sizes, so they are left out. Ask again when it is idle.\n" + text;
}

std::string criterion_text(const Criterion& criterion, const Axis& axis) {
  const std::string size = format_size(axis, criterion.size);
  if (criterion.is_disturbed) return fmt::format("Not judged: at {}, other work disturbed its times", size);
  if (!criterion.is_met) return "Not measured: no size had the times that it needs";
  return fmt::format("{}.\n  At {}, {}", *criterion.is_met ? "Yes" : "No", size, criterion.finding);
}

std::string table_text(const Advice& advice) {
  const Axis& axis = *advice.workload->size_axis();
  std::vector<Names> rows{{"scope", "the GPU wins", "its speed-up"}};
  if (advice.whole_size) rows.front().emplace_back("on the whole input");
  for (const Setup setup : setups_of(*advice.workload)) {
    const std::vector<SizePoint> points = points_of(advice.trials, setup);
    if (points.empty()) {
      rows.push_back({setup.name(), why_unanswered(advice.trials, setup)});
      continue;
    }
    rows.push_back({setup.name(), verdict_text(points, axis),
                    fmt::format("{:.3g} at {}", points.back().gpu_speed_up(), format_size(axis, points.back().size))});
    const auto whole = std::ranges::find(points, advice.whole_size.value_or(0), &SizePoint::size);
    if (whole != points.end()) rows.back().push_back(fmt::format("{:.3g}", whole->gpu_speed_up()));
  }
  const std::size_t columns = rows.front().size();
  for (Names& row : rows) row.resize(columns + 1);  // no remarks
  return text_table(rows);
}

Json timing_json(const Timing& timing) {
  return {{"case", timing.case_id},
          {"median_s", timing.seconds.median},
          {"ci_low_s", timing.seconds.low},
          {"ci_high_s", timing.seconds.high}};
}

Json setup_json(const Trials& trials, Setup setup) {
  Json json = {{"scope", name_of(setup.scope)},
               {"host_memory", nullptr},
               {"gpu_wins", why_unanswered(trials, setup)},
               {"size", nullptr},
               {"low", nullptr},
               {"high", nullptr},
               {"points", Json::array()},
               {"disturbed", Json::array()}};
  for (const double size : disturbed_sizes(trials, setup)) json["disturbed"].push_back(value_json(size));
  if (setup.scope == Scope::end_to_end) json["host_memory"] = setup.is_pageable ? "pageable" : "pinned";
  for (const Trial* trial : trials_of(trials, setup)) {
    json["points"].push_back({{"size", value_json(trial->size)},
                              {"repeated", trial->is_repeated},
                              {"cpu", timing_json(*trial->fastest_cpu(setup))},
                              {"gpu", timing_json(*trial->fastest(setup, Backend::cuda))}});
  }
  if (json["points"].empty()) return json;
  const BreakEven found = find_break_even(points_of(trials, setup));
  json["gpu_wins"] = name_of(found.kind);
  if (found.kind == from || found.kind == always) json["size"] = value_json(std::round(found.size));
  if (found.kind == from || found.kind == sometimes)
    json.update({{"low", value_json(found.low)}, {"high", value_json(found.high)}});
  return json;
}

}  // namespace

std::string advice_text(const Advice& advice) {
  const Axis& axis = *advice.workload->size_axis();
  const auto* job = std::get_if<Recommendation>(&advice.recommendation);
  std::string text =
      job != nullptr ? recommendation_text(*job, *advice.workload, !advice.reference_machine.is_null())
                     : fmt::format("There is no recommendation: {}.\n", std::get<std::string>(advice.recommendation));
  text += fmt::format("\n{}, on the input '{}'{}\n{}\n", advice.workload->title, plain_text(advice.input),
                      advice.whole_size ? " (" + format_size(axis, *advice.whole_size) + ")" : "",
                      machine_name(advice.machine));
  if (!advice.reference_machine.is_null()) {
    text += fmt::format(
        "\nThis is an estimate: {}.\nThe CPU's times are measured here. The GPU's come from the reference run, on its "
        "data:\n{}\n",
        gpu_obstacle(advice.machine), plain_text(machine_name(advice.reference_machine)));
  }
  text += "\n" + table_text(advice);
  if (std::ranges::any_of(advice.trials, &Trial::is_repeated)) text += "Larger sizes than the input's repeat it.\n";
  if (!advice.unswept_scopes.empty())
    text +=
        fmt::format("The reference run has no GPU times over a range of sizes for: {}.\n", join(advice.unswept_scopes));
  text += disturbance_text(advice) + "\n";
  for (const Criterion& criterion : advice.criteria)
    text += fmt::format("{} {}.\n", criterion.question, criterion_text(criterion, axis));
  return text;
}

Json advice_json(const Advice& advice) {
  const Axis& axis = *advice.workload->size_axis();
  Json json = {{"version", advice_format_version},
               {"workload", advice.workload->name},
               {"input", advice.input},
               {"unit", axis.kind == Axis::Kind::bytes ? "bytes" : axis.name},
               {"input_size", advice.whole_size ? value_json(*advice.whole_size) : Json()},
               {"machine", advice.machine},
               {"estimated", !advice.reference_machine.is_null()},
               {"reference_machine", advice.reference_machine}};
  const auto* job = std::get_if<Recommendation>(&advice.recommendation);
  json["recommendation"] = job != nullptr ? recommendation_json(*job) : Json();
  json["why_no_recommendation"] = job != nullptr ? Json() : Json(std::get<std::string>(advice.recommendation));
  for (const Setup setup : setups_of(*advice.workload)) json["scopes"].push_back(setup_json(advice.trials, setup));
  for (const Criterion& each : advice.criteria) {
    json["criteria"].push_back({{"name", each.name},
                                {"met", each.is_met ? Json(*each.is_met) : Json()},
                                {"value", each.is_met ? Json(each.value) : Json()},
                                {"size", each.is_met ? value_json(each.size) : Json()},
                                {"finding", each.finding},
                                {"disturbed", each.is_disturbed}});
  }
  return json;
}

}  // namespace breakeven
