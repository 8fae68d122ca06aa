#include "harness/sweep/experiment.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/measure/resources.hpp"
#include "harness/python/python_workload.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/runtime/system.hpp"
#include "harness/sweep/spec/figure.hpp"
#include "harness/sweep/spec/statements.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

Names with_scales(Names names) {
  names.insert(names.end(), scale_names.begin(), scale_names.end());
  return names;
}

/// Resolves a table such as { smoke = 1, quick = 10, paper = 100 }; any other value holds at every scale.
Field at_scale(const Field& field, Scale scale) {
  const auto is_given = [&](std::string_view name) { return field.find(std::string(name)).has_value(); };
  if (!field.is_table() || std::none_of(scale_names.begin(), scale_names.end(), is_given)) return field;
  field.entries(with_scales({}));
  return field.at(std::string(name_of(scale == Scale::large && !is_given("large") ? Scale::paper : scale)));
}

std::vector<Value> read_range(const Field& range, const Axis* axis) {
  range.entries(with_scales({"from", "to", "factor"}));
  if (axis == nullptr || !axis->is_numeric()) range.fail("only a numeric axis takes a range");
  const auto bound = [&](const Field& field) {
    const std::string text = field.scalar();
    if (axis->name == "threads" && text == "all") return static_cast<double>(usable_threads());
    const Value value = field.located([&] { return axis->parse(text); });
    if (!std::holds_alternative<double>(value)) field.fail(fmt::format("'{}' cannot end a range", text));
    return std::get<double>(value);
  };
  const double from = bound(range.at("from"));
  const bool to_all = range.at("to").scalar() == "all";
  const double to = to_all ? std::max(from, bound(range.at("to"))) : bound(range.at("to"));
  const double factor = range.find("factor") ? range.at("factor").number(1.01, 1e12) : 2;
  if (from <= 0 || to < from) range.fail("a range needs 0 < from <= to");

  std::vector<Value> values;
  for (int step = 0;; ++step) {
    const double exact = from * std::pow(factor, step);
    if (exact >= to * (1 - 1e-9)) break;
    add_once(values,
             Value(axis->kind == Axis::Kind::real ? std::stod(fmt::format("{:.6g}", exact)) : std::round(exact)));
  }
  add_once(values, Value(to));
  return values;
}

/// An empty list at one scale leaves the key out there, as where that scale has real data.
bool is_left_out(const Field& entry, Scale scale) {
  return entry.is_table() && at_scale(entry, scale).elements().empty();
}

Choice read_choice(const Field& entry, const Description& description, Scale scale) {
  const Field field = at_scale(entry, scale);
  Choice choice{.where = entry.where()};
  for (const Field& element : field.elements()) {
    if (element.is_table()) {
      for (const Value& value : read_range(element, description.find_axis(entry.key()))) add_once(choice.values, value);
    } else {
      const std::string text = element.scalar();
      add_once(choice.values, element.located([&] { return parse_setting(description, entry.key(), text); }));
    }
  }
  if (choice.values.empty()) field.fail(fmt::format("'{}' has no value", entry.key()));
  return choice;
}

void read_selection(const Field& file, Experiment& experiment) {
  const Description& description = experiment.workload->description();
  for (const std::string table : {"fixed", "axes"}) {
    if (!file.find(table)) continue;
    for (const Field& entry : file.at(table).entries(selection_keys(description))) {
      if (is_left_out(entry, experiment.scale)) continue;
      const Choice choice = read_choice(entry, description, experiment.scale);
      if (table == "fixed" && choice.values.size() > 1)
        entry.fail("a fixed setting takes one value; move it to [axes]");
      if (!experiment.selection.emplace(entry.key(), choice).second) {
        entry.fail(fmt::format("'{}' is under both [fixed] and [axes]", entry.key()));
      }
    }
  }
}

void read_series(const Field& table, Experiment& experiment) {
  const Description& description = experiment.workload->description();
  Names keys = selection_keys(description);
  keys.emplace_back("label");
  Series series;
  for (const Field& entry : table.entries(keys)) {
    if (entry.key() != "label" && !is_left_out(entry, experiment.scale))
      series.selection[entry.key()] = read_choice(entry, description, experiment.scale);
  }
  series.label = table.text_or("label", "");
  for (const Series& earlier : experiment.series) {
    if (!series.label.empty() && earlier.label == series.label) table.at("label").fail("two series have this label");
  }
  experiment.series.push_back(series);
}

void read_policy(const Field& table, Experiment& experiment) {
  Policy& policy = experiment.policy;
  for (const Field& entry : table.entries(
           {"min_repetitions", "max_repetitions", "budget", "precision", "training_budget", "attempts", "processes"})) {
    const Field field = at_scale(entry, experiment.scale);
    if (entry.key() == "min_repetitions") policy.min_repetitions = static_cast<std::size_t>(field.number(1, 1e6));
    if (entry.key() == "max_repetitions") policy.max_repetitions = static_cast<std::size_t>(field.number(1, 1e6));
    if (entry.key() == "budget") policy.budget = field.number(0, 1e6);
    if (entry.key() == "precision") policy.precision = field.number(0, 1);
    if (entry.key() == "training_budget") policy.training_budget = field.number(0, 1e6);
    if (entry.key() == "attempts") policy.attempts = static_cast<std::size_t>(field.number(1, 100));
    if (entry.key() == "processes") policy.processes = static_cast<std::size_t>(field.number(1, 1e3));
  }
  if (policy.min_repetitions <= policy.max_repetitions) return;
  if (table.find("min_repetitions") && table.find("max_repetitions")) {
    table.at("min_repetitions").fail("'min_repetitions' is above 'max_repetitions'");
  }
  if (table.find("min_repetitions")) policy.max_repetitions = policy.min_repetitions;
  policy.min_repetitions = policy.max_repetitions;
}

Experiment read_at_scale(const Field& file, const std::string& name, const std::string& title, const Workload& workload,
                         Scale scale) {
  Experiment experiment{.name = name,
                        .workload = &workload,
                        .scale = scale,
                        .title = file.find("title") ? at_scale(file.at("title"), scale).text() : title,
                        .description = file.text_or("description", ""),
                        .order = file.find("order") ? file.at("order").number(-1e6, 1e6) : 0,
                        .is_optional = file.find("optional") && file.at("optional").flag()};
  read_selection(file, experiment);

  const auto require_cases = [&](const Field& place, const Selection& selection) {
    if (place.located([&] { return expand(*experiment.workload, selection, scale); }).empty()) {
      place.fail("no variant has this backend, name and scope; 'breakeven list' shows those that exist");
    }
  };
  for (const Field& table : file.elements_of("series")) {
    read_series(table, experiment);
    require_cases(table, experiment.selection_for(experiment.series.back()));
  }
  if (experiment.series.empty()) require_cases(file, experiment.selection);
  if (file.find("measure")) read_policy(file.at("measure"), experiment);
  if (file.find("figure")) experiment.figure = read_figure(file.at("figure"), experiment);
  read_statements(file, experiment);
  return experiment;
}

/// All that an experiment selects, without the places in its file.
std::vector<std::vector<Value>> values_of(const Experiment& experiment) {
  std::vector<std::vector<Value>> values;
  for (const auto& entry : experiment.selection) values.push_back(entry.second.values);
  for (const Series& series : experiment.series) {
    for (const auto& entry : series.selection) values.push_back(entry.second.values);
  }
  return values;
}

Experiment read_experiment(const Field& table, const std::string& name, const std::string& title,
                           const Workload& workload, Scale scale) {
  std::vector<Experiment> at_each_scale;
  for (const Scale each : {Scale::smoke, Scale::quick, Scale::paper, Scale::large}) {
    at_each_scale.push_back(read_at_scale(table, name, title, workload, each));
  }
  require_selected_cases(table, at_each_scale);
  Experiment& experiment = at_each_scale.at(static_cast<std::size_t>(scale));
  experiment.has_large_scale =
      values_of(at_each_scale.back()) != values_of(at_each_scale.at(static_cast<std::size_t>(Scale::paper)));
  return experiment;
}

void require_experiment_keys(const Field& table, const std::string& own_key) {
  table.entries({own_key, "workload", "title", "description", "order", "optional", "fixed", "axes", "series", "measure",
                 "figure", "claims", "targets"});
}

}  // namespace

std::vector<Experiment> read_experiments(const fs::path& file, const Workloads& workloads, Scale scale) {
  const toml::table table = parse_toml_file(file);
  const Field root(table, "");
  root.require_version("experiment files", experiment_format_version);
  const std::string stem = percent_encode(file.stem().string());
  const auto workload_of = [&](const Field& member) -> const Workload& {
    const std::string name = member.at("workload").text();
    const std::string located = is_python_file(name) ? (file.parent_path() / name).string() : name;
    return *member.at("workload").located([&] { return &find_workload(workloads, located); });
  };
  if (!root.find("experiments")) {
    require_experiment_keys(root, "version");
    const std::string workload = root.at("workload").text();
    const bool in_own_folder = fs::absolute(file).parent_path().filename() == workload;
    return {read_experiment(root, in_own_folder ? workload + "-" + stem : stem, file.stem().string(), workload_of(root),
                            scale)};
  }

  root.entries({"version", "experiments"});
  std::vector<Experiment> suite;
  Names names;
  for (const Field& member : root.at("experiments").elements()) {
    require_experiment_keys(member, "name");
    const std::string name = member.text_or("name", workload_of(member).description().name);
    if (contains(names, name)) member.fail(fmt::format("two experiments are called '{}'; give one a 'name'", name));
    names.push_back(name);
    suite.push_back(
        read_experiment(member, fmt::format("{}-{}", stem, percent_encode(name)), name, workload_of(member), scale));
  }
  if (suite.empty()) root.at("experiments").fail("the suite has no experiment");
  return suite;
}

void sweep_over_sizes(Experiment& experiment) {
  const Axis& axis = *experiment.workload->description().size_axis();
  const double largest = std::min(axis.maximum, 4 * std::get<double>(axis.default_value(experiment.scale)));
  const double smallest = std::min(largest, axis.kind == Axis::Kind::bytes ? 0x1p14 : largest < 0x1p12 ? 16 : 0x1p10);
  const toml::table table = parse_toml(fmt::format(R"(axes.{0} = {{ from = {1:.0f}, to = {2:.0f}, factor = 4 }}
                                                      figure = {{ x = "{0}", facet = "scope", breakeven = true }})",
                                                   axis.name, smallest, largest),
                                       experiment.name);
  const Field root(table, "");
  read_selection(root, experiment);
  // NumPy's own arrays are pageable. With the title as its place, the choice needs no case that it applies to.
  experiment.selection["host_memory"] = {{"pinned", "pageable"}, experiment.title};
  experiment.figure = read_figure(root.at("figure"), experiment);
}

Names workloads_named_in(const fs::path& file) {
  const toml::table table = parse_toml_file(file);
  const Field root(table, "");
  Names names;
  for (const Field& member : root.find("experiments") ? root.at("experiments").elements() : std::vector{root})
    names.push_back(member.at("workload").text());
  return names;
}

std::vector<Experiment> shipped_experiments(const Workloads& workloads, Scale scale) {
  std::vector<Experiment> all;
  for (const auto& workload : workloads) {
    const auto first = static_cast<std::ptrdiff_t>(all.size());
    std::error_code no_folder;
    for (const auto& entry :
         fs::directory_iterator(resource("experiments/" + workload->description().name), no_folder)) {
      if (entry.path().extension() != ".toml") continue;
      for (Experiment& each : read_experiments(entry.path(), workloads, scale)) all.push_back(std::move(each));
    }
    std::sort(all.begin() + first, all.end(), [](const Experiment& a, const Experiment& b) {
      return std::tie(a.order, a.name) < std::tie(b.order, b.name);
    });
  }
  return all;
}

}  // namespace breakeven
