#include "harness/sweep/report_spec.hpp"

#include <cmath>

#include "harness/measure/ceilings.hpp"

namespace breakeven {
namespace {

const Names phase_measures{"phase_seconds", "phase_share"};

Names measures_of(const Description& description, bool by_phase) {
  Names measures{"throughput", "items_per_s", "seconds", "ceiling_share"};
  if (by_phase) measures.insert(measures.begin(), phase_measures.begin(), phase_measures.end());
  measures.insert(measures.end(), description.counters.begin(), description.counters.end());
  return measures;
}

bool is_by_phase(const Experiment& experiment) { return experiment.figure.contains("phases"); }

Names labels_of(const Experiment& experiment) {
  Names labels;
  for (const Series& series : experiment.series) labels.push_back(series.label);
  return labels;
}

Json read_chart(const Field& table, const Experiment& experiment) {
  const Description& description = experiment.workload->description();

  if (table.find("curves") && table.at("curves").flag()) {
    table.entries({"curves", "timeline"});
    return {{"x", Json()}, {"y", "quality"}, {"ceilings", Json::array()}, {"breakeven", false}};
  }
  const bool by_phase = static_cast<bool>(table.find("phases"));
  if (by_phase && table.find("x")) table.at("x").fail("a figure of phases has them as its x");
  const Names measures = by_phase ? phase_measures : measures_of(description, false);
  Json figure = {{"x", table.find("x") ? Json(table.at("x").one_of(selection_keys(description))) : Json()},
                 {"y", table.find("y") ? table.at("y").one_of(measures) : measures.front()},
                 {"ceilings", Json::array()},
                 {"breakeven", table.find("breakeven") && table.at("breakeven").flag()}};
  if (by_phase) {
    figure["x"] = "phase";
    for (const Field& name : table.at("phases").elements()) figure["phases"].push_back(name.one_of(description.phases));
  }
  if (table.find("over")) figure["over"] = table.at("over").one_of(labels_of(experiment));
  if (table.find("ceilings")) {
    if (figure["y"] != "throughput" || table.find("over"))
      table.at("ceilings").fail("ceilings are drawn only where y is the throughput");
    Names rates;
    for (const CeilingName& ceiling : ceiling_names) {
      if (ceiling.name != "launch_latency") rates.emplace_back(ceiling.name);
    }
    for (const Field& name : table.at("ceilings").elements()) figure["ceilings"].push_back(name.one_of(rates));
  }
  if (figure["breakeven"]) {
    const Axis* axis = description.find_axis(table.at("x").text());
    if (axis == nullptr || !axis->is_numeric()) table.at("breakeven").fail("a break-even needs a numeric axis as x");
  }
  return figure;
}

/// A timeline comes beside the chart, or in its place if it is all that the table asks for.
Json read_figure(const Field& table, const Experiment& experiment) {
  const std::size_t keys =
      table.entries({"x", "y", "phases", "over", "ceilings", "breakeven", "curves", "timeline"}).size();
  Json figure = read_chart(table, experiment);
  if (table.find("timeline") && table.at("timeline").flag()) figure["timeline"] = keys == 1 ? "alone" : "beside";
  return figure;
}

/// Each key holds a list of values, or a table with inclusive bounds.
Json read_selector(const Field& table, const Experiment& experiment) {
  const Description& description = experiment.workload->description();
  Names keys = selection_keys(description);
  keys.emplace_back("series");
  if (is_by_phase(experiment)) keys.emplace_back("phase");

  Json selector = Json::object();
  for (const Field& entry : table.entries(keys)) {
    const auto value_of = [&](const Field& field) {
      if (entry.key() == "series") return Json(field.one_of(labels_of(experiment)));
      if (entry.key() == "phase") return Json(field.one_of(experiment.figure["phases"].get<Names>()));
      const std::string text = field.scalar();
      return value_json(field.located([&] { return parse_setting(description, entry.key(), text); }));
    };
    Json& condition = selector[entry.key()] = entry.is_table() ? Json::object() : Json::array();
    if (!entry.is_table()) {
      for (const Field& element : entry.elements()) condition.push_back(value_of(element));
      continue;
    }
    for (const Field& bound : entry.entries({"from", "to"})) {
      if (!(condition[bound.key()] = value_of(bound)).is_number()) bound.fail("a bound must be a number or a size");
    }
  }
  return selector;
}

/// An open end is null.
Json read_interval(const Field& field) {
  const std::vector<Field> ends = field.elements();
  if (ends.size() != 2 || ends[0].number() > ends[1].number()) {
    field.fail("'" + field.key() + "' must be [low, high]; inf leaves an end open");
  }
  const auto end_of = [](const Field& end) { return std::isinf(end.number()) ? Json() : Json(end.number()); };
  return Json::array({end_of(ends[0]), end_of(ends[1])});
}

/// What claims and targets share: a name, and how to get one number from the results.
Json read_statement(const Field& table, const Experiment& experiment, Names own_keys, const Json& earlier) {
  const bool has_rule = !table.find("unmeasured");
  own_keys.insert(own_keys.end(), {"id", "text"});
  if (has_rule) own_keys.insert(own_keys.end(), {"measure", "of", "over", "reduce"});
  table.entries(own_keys);
  for (const Json& other : earlier) {
    if (other.at("id") == table.at("id").text()) table.at("id").fail("this id is used twice");
  }
  const Names measures = measures_of(experiment.workload->description(), is_by_phase(experiment));
  return {{"id", table.at("id").text()},
          {"text", table.at("text").text()},
          {"measure", table.find("measure") ? table.at("measure").one_of(measures) : measures.front()},
          {"of", has_rule ? read_selector(table.at("of"), experiment) : Json()},
          {"over", table.find("over") ? read_selector(table.at("over"), experiment) : Json()},
          {"reduce", table.find("reduce") ? table.at("reduce").one_of({"median", "min", "max", "sum", "spread", "best"})
                                          : "median"}};
}

Json read_claim(const Field& table, const Experiment& experiment) {
  const bool has_rule = !table.find("unmeasured");
  Names keys{"where", "hardware", "unmeasured"};
  if (has_rule) keys.insert(keys.end(), {"paper", "holds", "direction", "headline"});
  Json claim = read_statement(table, experiment, keys, experiment.claims);
  claim["where"] = table.at("where").text();
  claim["paper"] = table.find("paper") ? Json(table.at("paper").number(-1e300, 1e300)) : Json();
  claim["hardware"] = table.text_or("hardware", experiment.workload->description().study_hardware);
  claim["holds"] = has_rule ? read_interval(table.at("holds")) : Json();
  if (!has_rule) claim["unmeasured"] = table.at("unmeasured").text();
  if (table.find("headline") && table.at("headline").flag()) claim["headline"] = true;
  claim["direction"] = table.find("direction") ? read_interval(table.at("direction")) : Json();
  return claim;
}

Json read_target(const Field& table, const Experiment& experiment) {
  Json target = read_statement(table, experiment, {"holds"}, experiment.targets);
  target["holds"] = read_interval(table.at("holds"));
  return target;
}

bool satisfies(const Json& value, const Json& condition) {
  if (condition.is_array()) return contains(condition, value);
  return value.is_number() && value >= condition.value("from", value) && value <= condition.value("to", value);
}

/// `threads` is not tested, as its values depend on the machine.
bool selects_a_case(const Json& selector, const Experiment& experiment) {
  for (const Series& series : experiment.series.empty() ? std::vector<Series>(1) : experiment.series) {
    if (selector.contains("series") && !satisfies(series.label, selector["series"])) continue;
    for (const Case& c : expand(*experiment.workload, experiment.selection_for(series), experiment.scale)) {
      const auto fits = [&](const auto& entry) {
        const std::string& key = entry.first;
        return key == "threads" || !selector.contains(key) ||
               satisfies(value_json(entry.second.values.front()), selector[key]);
      };
      if (std::ranges::all_of(selection_of(c), fits)) return true;
    }
  }
  return false;
}

}  // namespace

void require_selected_cases(const Field& file, const std::vector<Experiment>& at_each_scale) {
  for (const char* list : {"claims", "targets"}) {
    for (const Field& table : file.find(list) ? file.at(list).elements() : std::vector<Field>()) {
      for (const char* side : {"of", "over"}) {
        const auto selects = [&](const Experiment& experiment) {
          return selects_a_case(read_selector(table.at(side), experiment), experiment);
        };
        if (table.find(side) && std::ranges::none_of(at_each_scale, selects)) {
          table.at(side).fail("this selects none of the experiment's cases, at any scale");
        }
      }
    }
  }
}

void read_report_spec(const Field& file, Experiment& experiment) {
  const auto tables = [&](const char* key) { return file.find(key) ? file.at(key).elements() : std::vector<Field>(); };
  if (file.find("figure")) experiment.figure = read_figure(file.at("figure"), experiment);
  for (const Field& table : tables("claims")) experiment.claims.push_back(read_claim(table, experiment));
  for (const Field& table : tables("targets")) experiment.targets.push_back(read_target(table, experiment));
}

}  // namespace breakeven
