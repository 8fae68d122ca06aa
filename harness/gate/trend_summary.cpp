#include "harness/gate/trend_summary.hpp"

#include <fmt/format.h>

#include "harness/measure/command.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/store/table.hpp"

namespace breakeven {
namespace {

using Tables = std::map<std::string, std::vector<Names>>;

std::string conclusion_of(const Trends& all) {
  const auto count = [&](const auto& property) { return std::ranges::count_if(all.trends, property); };
  const auto current = count(&Trend::current);
  const auto too_short = count([](const Trend& trend) { return trend.current && !trend.is_long_enough(); });
  Names parts{fmt::format("{} of {} trends {} slower than before", count(&Trend::has_regressed), current,
                          count(&Trend::has_regressed) == 1 ? "is" : "are")};
  if (!all.broken.empty()) parts.push_back(fmt::format("{} broken", all.broken.size()));
  if (!all.disturbed.empty()) parts.push_back(fmt::format("{} disturbed in the latest run", all.disturbed.size()));
  if (const auto rising = count([](const Trend& trend) { return trend.unconfirmed > 0; }))
    parts.push_back(fmt::format("{} with an unconfirmed rise", rising));
  if (too_short > 0)
    parts.push_back(
        fmt::format("{} with fewer than the {} runs that a change point needs", too_short, fewest_for_change_points));
  return fmt::format("{}: {}", outcome_name(all.exit_code()), join(parts, "; "));
}

std::string by_machine(const Names& header, const Tables& tables, SummaryFormat format) {
  std::string text;
  for (auto [machine, rows] : tables) {
    rows.insert(rows.begin(), header);
    text += format == SummaryFormat::markdown
                ? fmt::format("#### {}\n\n{}\n", markdown_text(machine), markdown_table(rows))
                : fmt::format("{}\n{}", plain_text(machine), text_table(rows));
  }
  return text;
}

std::string remark_on(const Trend& trend, const Trend::Change& change) {
  const HistoryEntry& before = *trend.points[change.point.index - 1].entry;
  const HistoryEntry& after = *trend.points[change.point.index].entry;
  Names remarks;
  if (!after.subject.empty()) remarks.push_back(fmt::format("\"{}\"", after.subject));
  if (before.driver != after.driver)
    remarks.push_back(fmt::format("the driver went from {} to {}", before.driver, after.driver));
  if (before.compiler != after.compiler)
    remarks.push_back(fmt::format("the compiler went from {} to {}", before.compiler, after.compiler));
  if (!trend.anchor.empty()) remarks.push_back("measured against " + trend.anchor);
  if (!change.accepted.empty()) remarks.push_back("accepted: " + change.accepted);
  if (!trend.current) remarks.push_back(trend.removal.empty() ? "it is gone now" : "removed since: " + trend.removal);
  if (trend.has_regressed() && &change == &trend.changes.back())
    remarks.push_back(fmt::format("now {} against its best", format_change(trend.drift)));
  return join(remarks, "; ");
}

std::string verdict_on(const Trend& trend, const Trend::Change& change) {
  if (change.point.after < change.point.before) return "faster";
  return trend.has_regressed() && change.accepted.empty() ? "regression" : "slower";
}

Json json_of(const Trend& trend) {
  Json json = {{"machine", trend.machine},
               {"case", trend.id},
               {"anchor", trend.anchor},
               {"threshold", trend.threshold},
               {"current", trend.current},
               {"drift", trend.drift},
               {"unconfirmed", trend.unconfirmed > 0 ? Json(trend.unconfirmed) : Json()},
               {"regressed", trend.has_regressed()},
               {"changes", Json::array()}};
  for (const Trend::Point& point : trend.points) {
    const HistoryEntry& entry = *point.entry;
    json["points"].push_back({{"commit", entry.commit},
                              {"name", entry.name},
                              {"subject", entry.subject},
                              {"date", entry.date},
                              {"driver", entry.driver},
                              {"compiler", entry.compiler},
                              {"seconds", point.seconds},
                              {"value", point.value},
                              {"ratio", point.ratio > 0 ? Json(point.ratio) : Json()}});
  }
  for (const Trend::Change& change : trend.changes) {
    const ChangePoint& point = change.point;
    json["changes"].push_back({{"index", point.index},
                               {"commit", trend.points[point.index].entry->commit},
                               {"before", point.before},
                               {"after", point.after},
                               {"p_value", point.p_value},
                               {"verdict", verdict_on(trend, change)},
                               {"accepted", change.accepted.empty() ? Json() : Json(change.accepted)},
                               {"note", remark_on(trend, change)}});
  }
  return json;
}

}  // namespace

std::string summarise_levels(const Trends& trends, SummaryFormat format) {
  Tables tables;
  for (const Trend& trend : trends.trends) {
    Names remarks;
    if (!trend.anchor.empty()) remarks.push_back("measured against " + trend.anchor);
    if (trend.unconfirmed > 0)
      remarks.push_back(fmt::format("the last run is {}, which is unconfirmed", format_change(trend.unconfirmed)));
    if (!trend.current) remarks.push_back(trend.removal.empty() ? "ended" : "removed: " + trend.removal);
    const Trend::Point& last = trend.points.back();
    tables[trend.machine].push_back({std::to_string(trend.points.size()), last.entry->name, format_seconds(last.value),
                                     last.ratio > 0 ? format_change(last.ratio) : "",
                                     std::to_string(trend.changes.size()), format_change(trend.drift), trend.id,
                                     join(remarks, "; ")});
  }
  return by_machine({"runs", "latest", "time", "against anchor", "changes", "against best", "case", "note"}, tables,
                    format);
}

std::string summarise_changes(const Trends& trends, SummaryFormat format) {
  Tables tables;
  for (const Breakage& each : trends.broken)
    tables[each.entry->machine].push_back(
        {each.status, "", "", "", "", each.entry->name, each.id,
         each.status == "vanished" ? "if that is meant, list it under [[removed]] in the policy" : ""});
  for (const Trend& trend : trends.trends) {
    for (const Trend::Change& change : trend.changes) {
      const ChangePoint& point = change.point;
      tables[trend.machine].push_back({verdict_on(trend, change), format_change(point.after / point.before),
                                       format_seconds(point.before), format_seconds(point.after),
                                       trend.points[point.index - 1].entry->name, trend.points[point.index].entry->name,
                                       trend.id, remark_on(trend, change)});
    }
    if (const Trend::Point& last = trend.points.back(); trend.unconfirmed > 0) {
      tables[trend.machine].push_back(
          {"unconfirmed", format_change(trend.unconfirmed), format_seconds(last.value / trend.unconfirmed),
           format_seconds(last.value), "", "", trend.id,
           fmt::format("at {}; a new level must last for {} runs", last.entry->name, shortest_stretch)});
    }
  }
  const std::string text = by_machine(
      {"verdict", "change", "before", "after", "last before", "first after", "case", "note"}, tables, format);
  return format == SummaryFormat::markdown ? fmt::format("### {}\n\n{}", conclusion_of(trends), text)
                                           : fmt::format("{}{}\n", text, conclusion_of(trends));
}

Json trends_json(const Trends& trends) {
  Json json = {{"format_version", comparison_format_version},
               {"exit_code", trends.exit_code()},
               {"conclusion", conclusion_of(trends)},
               {"trends", Json::array()},
               {"broken", Json::array()},
               {"disturbed", trends.disturbed}};
  for (const Trend& trend : trends.trends) json["trends"].push_back(json_of(trend));
  for (const Breakage& each : trends.broken) {
    json["broken"].push_back(
        {{"machine", each.entry->machine}, {"case", each.id}, {"status", each.status}, {"commit", each.entry->commit}});
  }
  return json;
}

}  // namespace breakeven
