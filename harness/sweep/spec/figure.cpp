#include "harness/sweep/spec/figure.hpp"

#include "harness/measure/ceilings.hpp"
#include "harness/measure/timing/result.hpp"
#include "harness/runtime/quantity.hpp"

namespace breakeven {
namespace {

const Names phase_measures{"phase_seconds", "phase_share"};
/// The keys that any figure takes, whatever it draws.
const Names look_keys{"facet", "title", "x_label", "y_label", "x_scale", "y_scale", "size", "beside", "timeline"};

Names joined(Names names, const Names& more) {
  names.insert(names.end(), more.begin(), more.end());
  return names;
}

Names keys_of(const Description& description) { return joined(selection_keys(description), {input_size_key}); }

void read_ceilings(const Field& table, Json& figure) {
  if (figure["y"] != "throughput" || table.find("over"))
    table.at("ceilings").fail("ceilings are drawn only where y is the throughput");
  Names rates;
  for (const CeilingName& ceiling : ceiling_names) {
    if (ceiling.name != "launch_latency") rates.emplace_back(ceiling.name);
  }
  for (const Field& name : table.at("ceilings").elements()) figure["ceilings"].push_back(name.one_of(rates));
}

Json read_marks(const Field& table, const Description& description) {
  Json marks = Json::array();
  for (const Field& mark : table.at("marks").elements()) {
    mark.entries({mark.find("y") ? "y" : "x", "label"});
    if (mark.find("y")) {
      marks.push_back({{"y", mark.at("y").number(-1e300, 1e300)}, {"label", mark.at("label").text()}});
      continue;
    }
    const Json x = read_key_value(mark.at("x"), description, table.at("x").text());
    if (!x.is_number()) mark.at("x").fail("a mark needs a number or a size");
    marks.push_back({{"x", x}, {"label", mark.at("label").text()}});
  }
  return marks;
}

Json read_chart(const Field& table, const Experiment& experiment) {
  const Description& description = experiment.workload->description();
  const bool by_phase = static_cast<bool>(table.find("phases"));
  if (by_phase && table.find("x")) table.at("x").fail("a figure of phases has them as its x");
  const Names measures = by_phase ? phase_measures : measures_of(description, false);
  const bool is_heatmap = table.text_or("kind", "") == "heatmap";
  const Names ys = is_heatmap ? joined(measures, keys_of(description)) : measures;
  Json figure = {{"x", table.find("x") ? Json(table.at("x").one_of(keys_of(description))) : Json()},
                 {"y", table.find("y") ? table.at("y").one_of(ys) : measures.front()},
                 {"ceilings", Json::array()},
                 {"breakeven", table.find("breakeven") && table.at("breakeven").flag()}};
  if (by_phase) figure.update({{"x", "phase"}, {"phases", read_phases(table.at("phases"), description)}});
  if (table.find("kind")) figure["kind"] = table.at("kind").one_of({"line", "bar", "heatmap"});
  if (table.find("color") && (!is_heatmap || contains(measures, figure["y"].get<std::string>())))
    table.at("color").fail("'color' is the measure of a heatmap whose y is a key");
  if (table.find("color")) figure["color"] = table.at("color").one_of(measures);
  if (table.find("over")) figure["over"] = table.at("over").one_of(labels_of(experiment));
  if (table.find("without")) figure["without"] = read_phases(table.at("without"), description);
  if (table.find("ceilings")) read_ceilings(table, figure);
  if (table.find("marks")) figure["marks"] = read_marks(table, description);
  if (figure["breakeven"]) {
    const Axis* axis = description.find_axis(table.at("x").text());
    if (axis == nullptr || !axis->is_numeric()) table.at("breakeven").fail("a break-even needs a numeric axis as x");
  }
  return figure;
}

void read_look(const Field& table, const Description& description, Json& figure) {
  if (table.find("facet")) figure["facet"] = table.at("facet").one_of(joined(keys_of(description), {"series", "run"}));
  if (table.find("beside")) figure["beside"] = table.at("beside").one_of(description.counters);
  for (const char* key : {"title", "x_label", "y_label"}) {
    if (table.find(key)) figure[key] = table.at(key).text();
  }
  for (const char* key : {"x_scale", "y_scale"}) {
    if (table.find(key)) figure[key] = table.at(key).one_of({"linear", "log"});
  }
  if (!table.find("size")) return;
  const std::vector<Field> sides = table.at("size").elements();
  if (sides.size() != 2) table.at("size").fail("'size' must be [width, height], in inches");
  constexpr double fewest_inches = 1;
  constexpr double most_inches = 40;
  for (const Field& side : sides) figure["size"].push_back(side.number(fewest_inches, most_inches));
}

}  // namespace

Names measures_of(const Description& description, bool by_phase) {
  const Names common{"throughput", "items_per_s", "seconds", "ceiling_share", dram_share_counter, joules_counter};
  return joined(joined(by_phase ? phase_measures : Names(), common), description.counters);
}

Names labels_of(const Experiment& experiment) {
  Names labels;
  for (const Series& series : experiment.series) labels.push_back(series.label);
  return labels;
}

Json read_key_value(const Field& field, const Description& description, const std::string& key) {
  const std::string text = field.scalar();
  if (key != input_size_key) return value_json(field.located([&] { return parse_setting(description, key, text); }));
  const std::optional<double> size = parse_quantity(text);
  if (!size) field.fail("'" + text + "' is no size");
  return value_json(*size);
}

Json read_phases(const Field& field, const Description& description) {
  Names phases;
  for (const Field& name : field.elements()) add_once(phases, name.one_of(description.phases));
  return phases;
}

Json read_figure(const Field& table, const Experiment& experiment) {
  const Names chart_keys{"x",       "y",        "kind",      "color", "phases", "over",
                         "without", "ceilings", "breakeven", "marks", "curves"};
  const bool has_curves = table.find("curves") && table.at("curves").flag();
  const std::size_t keys = table.entries(joined(has_curves ? Names{"curves"} : chart_keys, look_keys)).size();
  Json figure = has_curves ? Json{{"x", Json()}, {"y", "quality"}, {"ceilings", Json::array()}, {"breakeven", false}}
                           : read_chart(table, experiment);
  read_look(table, experiment.workload->description(), figure);
  // A timeline comes beside the chart, or in its place if it is all that the table asks for.
  if (table.find("timeline") && table.at("timeline").flag()) figure["timeline"] = keys == 1 ? "alone" : "beside";
  return figure;
}

}  // namespace breakeven
