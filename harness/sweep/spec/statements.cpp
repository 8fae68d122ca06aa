#include "harness/sweep/spec/statements.hpp"

#include <cmath>

#include "harness/runtime/system.hpp"
#include "harness/sweep/spec/figure.hpp"

namespace breakeven {
namespace {

bool is_by_phase(const Experiment& experiment) { return experiment.figure.contains("phases"); }

bool is_size(const Description& description, const std::string& key) {
  const Axis* axis = description.find_axis(key);
  return key == input_size_key || (axis != nullptr && axis->kind == Axis::Kind::bytes);
}

/// Each key holds a list of values, or a table with inclusive bounds.
Json read_selector(const Field& table, const Experiment& experiment) {
  const Description& description = experiment.workload->description();
  Names keys = selection_keys(description);
  keys.insert(keys.end(), {"series", input_size_key});
  if (is_by_phase(experiment)) keys.emplace_back("phase");

  Json selector = Json::object();
  for (const Field& entry : table.entries(keys)) {
    const auto value_of = [&](const Field& field) {
      if (entry.key() == "series") return Json(field.one_of(labels_of(experiment)));
      if (entry.key() == "phase") return Json(field.one_of(experiment.figure["phases"].get<Names>()));
      return read_key_value(field, description, entry.key());
    };
    Json& condition = selector[entry.key()] = entry.is_table() ? Json::object() : Json::array();
    if (!entry.is_table()) {
      for (const Field& element : entry.elements()) condition.push_back(value_of(element));
      continue;
    }
    for (const Field& bound : entry.entries({"from", "to", "from_caches", "to_caches"})) {
      const bool is_in_caches = bound.key().ends_with("caches");
      if (is_in_caches && !is_size(description, entry.key())) bound.fail("only a size can be counted in caches");
      condition[bound.key()] = is_in_caches ? Json(bound.number(0, 1e6)) : value_of(bound);
      if (!condition[bound.key()].is_number()) bound.fail("a bound must be a number or a size");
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

/// The default follows from the statement alone, so that a new figure cannot change what it says.
std::string read_measure(const Field& table, const Experiment& experiment) {
  if (!table.find("measure")) {
    const auto names_phases = [&](const char* side) { return table.find(side) && table.at(side).find("phase"); };
    return names_phases("of") || names_phases("over") ? "phase_seconds" : "throughput";
  }
  const Field measure = table.at("measure");
  std::string name = measure.one_of(measures_of(experiment.workload->description(), true));
  if (!is_by_phase(experiment) && !contains(measures_of(experiment.workload->description(), false), name))
    measure.fail("this measure needs 'phases' in [figure]");
  return name;
}

/// What claims and targets share: a name, and how to get one number from the results.
Json read_statement(const Field& table, const Experiment& experiment, Names own_keys, const Json& earlier) {
  const bool has_rule = !table.find("unmeasured");
  own_keys.insert(own_keys.end(), {"id", "text"});
  if (has_rule) own_keys.insert(own_keys.end(), {"measure", "of", "over", "reduce", "without"});
  table.entries(own_keys);
  for (const Json& other : earlier) {
    if (other.at("id") == table.at("id").text()) table.at("id").fail("this id is used twice");
  }
  Json statement = {
      {"id", table.at("id").text()},
      {"text", table.at("text").text()},
      {"measure", read_measure(table, experiment)},
      {"of", has_rule ? read_selector(table.at("of"), experiment) : Json()},
      {"over", table.find("over") ? read_selector(table.at("over"), experiment) : Json()},
      {"reduce",
       table.find("reduce") ? table.at("reduce").one_of({"median", "min", "max", "sum", "spread", "best"}) : "median"}};
  if (!table.find("without")) return statement;
  if (!contains(Names{"throughput", "items_per_s", "seconds", "ceiling_share"},
                statement["measure"].get<std::string>()))
    table.at("without").fail("'without' shortens a case's time, on which this measure does not rest");
  statement["without"] = read_phases(table.at("without"), experiment.workload->description());
  return statement;
}

Json read_claim(const Field& table, const Experiment& experiment) {
  const bool is_measured = !table.find("unmeasured");
  const bool is_judged = is_measured && !table.find("unjudged");
  Names keys{"where", "hardware", "unmeasured"};
  if (is_measured) keys.insert(keys.end(), {"paper", "mark", "own_gpus", "unjudged"});
  if (is_judged) keys.insert(keys.end(), {"holds", "direction", "given", "headline", "depends_on_host", "processes"});
  Json claim = read_statement(table, experiment, keys, experiment.claims);
  claim["where"] = table.at("where").text();
  claim["paper"] = table.find("paper") ? Json(table.at("paper").number(-1e300, 1e300)) : Json();
  claim["hardware"] = table.text_or("hardware", experiment.workload->description().study_hardware);
  claim["holds"] = is_judged ? read_interval(table.at("holds")) : Json();
  claim["direction"] = table.find("direction") ? read_interval(table.at("direction")) : Json();
  for (const char* reason : {"unmeasured", "unjudged"}) {
    if (table.find(reason)) claim[reason] = table.at(reason).text();
  }
  for (const char* flag : {"headline", "own_gpus", "depends_on_host"}) {
    if (table.find(flag) && table.at(flag).flag()) claim[flag] = true;
  }
  if (table.find("processes")) claim["processes"] = static_cast<std::size_t>(table.at("processes").number(3, 1e3));
  if (table.find("mark")) claim["mark"] = table.at("mark").one_of({"of", "over", "none"});
  if (!table.find("given")) return claim;
  const std::string given = table.at("given").text();
  const auto is_premise = [&](const Json& other) { return other.at("id") == given && !other.at("holds").is_null(); };
  if (std::ranges::none_of(experiment.claims, is_premise))
    table.at("given").fail("'given' must be the id of an earlier claim that has a rule");
  claim["given"] = given;
  return claim;
}

Json read_target(const Field& table, const Experiment& experiment) {
  Json target = read_statement(table, experiment, {"holds"}, experiment.targets);
  target["holds"] = read_interval(table.at("holds"));
  return target;
}

/// Without the size of a `cache`, a bound that depends on it lets any value pass.
bool satisfies(const Json& value, const Json& condition, std::optional<double> cache = {}) {
  if (condition.is_array()) return contains(condition, value);
  if (!value.is_number() || value < condition.value("from", value) || value > condition.value("to", value))
    return false;
  if (!cache) return true;
  const double caches = value.get<double>() / *cache;
  return caches >= condition.value("from_caches", caches) && caches <= condition.value("to_caches", caches);
}

/// `threads` is not tested, as its values depend on the machine.
bool selects(const Json& selector, const std::string& label, const Case& c, std::optional<double> cache = {}) {
  if (selector.is_null() || (selector.contains("series") && !satisfies(label, selector["series"]))) return false;
  return std::ranges::all_of(selection_of(c), [&](const auto& entry) {
    const std::string& key = entry.first;
    return key == "threads" || !selector.contains(key) ||
           satisfies(value_json(entry.second.values.front()), selector[key], cache);
  });
}

bool selects_a_case(const Json& selector, const Experiment& experiment) {
  for (const Series& series : experiment.series.empty() ? std::vector<Series>(1) : experiment.series) {
    for (const Case& c : expand(*experiment.workload, experiment.selection_for(series), experiment.scale)) {
      if (selects(selector, series.label, c)) return true;
    }
  }
  return false;
}

}  // namespace

void read_statements(const Field& file, Experiment& experiment) {
  for (const Field& table : file.elements_of("claims")) experiment.claims.push_back(read_claim(table, experiment));
  for (const Field& table : file.elements_of("targets")) experiment.targets.push_back(read_target(table, experiment));
}

void require_selected_cases(const Field& file, const std::vector<Experiment>& at_each_scale) {
  for (const char* list : {"claims", "targets"}) {
    for (const Field& table : file.elements_of(list)) {
      for (const char* side : {"of", "over"}) {
        const auto has_case = [&](const Experiment& experiment) {
          return selects_a_case(read_selector(table.at(side), experiment), experiment);
        };
        if (table.find(side) && std::ranges::none_of(at_each_scale, has_case)) {
          table.at(side).fail("this selects none of the experiment's cases, at any scale");
        }
      }
    }
  }
}

bool may_rest_on(const Json& statement, const std::string& label, const Case& c) {
  static const auto cache = static_cast<double>(last_level_cache_bytes());
  return selects(statement.at("of"), label, c, cache) || selects(statement.at("over"), label, c, cache);
}

}  // namespace breakeven
