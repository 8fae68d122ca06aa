#include "harness/sweep/selection.hpp"

#include <fmt/format.h>

#include <span>

#include "harness/runtime/error.hpp"

namespace breakeven {
namespace {

bool admits(const Selection& selection, const char* key, std::string_view word) {
  return !selection.contains(key) || contains(selection.at(key).values, Value(std::string(word)));
}

std::vector<Scope> scopes_of(const Variant& variant, const Selection& selection) {
  std::vector<Scope> scopes;
  for (const Scope scope : variant.scopes) {
    const bool usual = scope == Scope::resident || scope == Scope::end_to_end;
    if (selection.contains("scope") ? admits(selection, "scope", name_of(scope)) : usual) scopes.push_back(scope);
  }
  // A whole command is measured only where it, or a variant that has no other scope, is asked for by name.
  const bool is_hidden = variant.scopes == std::vector{Scope::command} && !selection.contains("variant");
  return scopes.empty() && !selection.contains("scope") && !is_hidden ? variant.scopes : scopes;
}

void add_combinations(Case c, std::span<const Axis> axes, const Selection& selection, Scale scale,
                      std::vector<Case>& cases) {
  if (axes.empty()) {
    if (cases.size() == most_cases) {
      throw InputError(fmt::format("more than {} cases are selected; sweep fewer axes at once", most_cases));
    }
    cases.push_back(std::move(c));
    return;
  }
  const Axis& axis = axes.front();
  if (!c.applies(axis) || !c.needs(axis))
    return add_combinations(std::move(c), axes.subspan(1), selection, scale, cases);
  const bool chosen = selection.contains(axis.name);
  for (const Value& value : chosen ? selection.at(axis.name).values : std::vector{axis.default_value(scale)}) {
    c.values[axis.name] = value;
    add_combinations(c, axes.subspan(1), selection, scale, cases);
  }
}

}  // namespace

Names selection_keys(const Description& description) {
  Names keys{"backend", "variant", "scope", "dataset"};
  for (const Axis& axis : description.axes) keys.push_back(axis.name);
  return keys;
}

Value parse_setting(const Description& description, const std::string& key, std::string_view text) {
  index_of("key or axis", key, selection_keys(description));
  if (const Axis* axis = description.find_axis(key)) return axis->parse(text);
  if (key == "dataset") return DatasetName::parse(description, text).text();

  Names valid;
  for (const Variant& variant : description.variants) {
    if (key == "backend") add_once(valid, std::string(name_of(variant.backend)));
    if (key == "variant") add_once(valid, variant.name);
  }
  if (key == "scope") valid.assign(scope_names.begin(), scope_names.end());
  return valid[index_of(key, text, valid)];
}

Selection parse_settings(const Description& description, const Names& settings) {
  Selection selection;
  for (const std::string& setting : settings) {
    try {
      const std::size_t equals = setting.find('=');
      if (equals == std::string::npos) throw InputError("expected KEY=VALUE or KEY=V1,V2");
      const std::string key = setting.substr(0, equals);
      selection[key].where = "--set";
      for (const std::string& text : split(setting.substr(equals + 1), ',')) {
        add_once(selection[key].values, parse_setting(description, key, text));
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("--set {}: {}", setting, error.what()));
    }
  }
  return selection;
}

Selection selection_of(const Case& c) {
  std::map<std::string, Value> values = c.values;
  values["backend"] = std::string(name_of(c.backend()));
  values["variant"] = c.variant->name;
  values["scope"] = std::string(name_of(c.scope));
  values["dataset"] = c.dataset.text();
  Selection selection;
  for (const auto& [key, value] : values) selection[key] = {{value}, c.id()};
  return selection;
}

std::vector<Case> expand(const Workload& workload, const Selection& selection, Scale scale) {
  const Description& description = workload.description();
  const std::vector<Value> datasets = selection.contains("dataset")
                                          ? selection.at("dataset").values
                                          : std::vector<Value>{description.datasets.front().name};
  std::vector<Case> cases;
  for (const Value& dataset : datasets) {
    for (const Variant& variant : description.variants) {
      if (!admits(selection, "backend", name_of(variant.backend)) || !admits(selection, "variant", variant.name))
        continue;
      for (const Scope scope : scopes_of(variant, selection)) {
        const Case c{&workload, &variant, scope, DatasetName::parse(description, std::get<std::string>(dataset))};
        add_combinations(c, description.axes, selection, scale, cases);
      }
    }
  }
  return cases;
}

}  // namespace breakeven
