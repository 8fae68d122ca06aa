#include "harness/measure/case.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "harness/measure/workload.hpp"
#include "harness/python/python_workload.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

std::string named_values(const Case& c, bool with_settings) {
  std::string text;
  for (const Axis& axis : c.workload->description().axes) {
    const auto value = c.values.find(axis.name);
    if (value == c.values.end() || (axis.role == Axis::Role::setting && !with_settings)) continue;
    if (axis.defaults.size() == 1 && value->second == axis.default_value(Scale::quick)) continue;
    text += fmt::format(":{}={}", axis.name, percent_encode(axis.format(value->second)));
  }
  return text;
}

const Variant& find_variant(const Description& description, Backend backend, std::string_view name) {
  Names names;
  for (const Variant& variant : description.variants) {
    if (variant.backend != backend) continue;
    if (variant.name == name) return variant;
    names.push_back(variant.name);
  }
  throw InputError(unknown_name(fmt::format("{} variant", name_of(backend)), name, names));
}

/// Null if the axis does not apply to the case.
const Value* find_value(const Case& c, const std::string& axis) {
  if (const auto value = c.values.find(axis); value != c.values.end()) return &value->second;
  const Description& description = c.workload->description();
  if (description.find_axis(axis) != nullptr) return nullptr;
  Names declared;
  for (const Axis& each : description.axes) declared.push_back(each.name);
  throw std::logic_error(
      fmt::format("the code of {} reads an {}", description.name, unknown_name("axis", axis, declared)));
}

}  // namespace

DatasetName DatasetName::parse(const Description& description, std::string_view text) {
  const std::size_t star = text.find('*');
  DatasetName name{std::string(text.substr(0, star))};
  const Dataset* dataset = description.find_dataset(name.base);
  if (dataset == nullptr && !(description.takes_user_input && name.is_user_input())) {
    Names names;
    for (const Dataset& known : description.datasets) names.push_back(known.name);
    throw InputError(unknown_name("data set", name.base, names));
  }
  if (star == std::string_view::npos) return name;
  if (dataset != nullptr && dataset->generated) {
    throw InputError(fmt::format("'{}' cannot be repeated: axes set the size of generated data", name.base));
  }
  const Axis repeats{.name = "the count after '*'", .kind = Axis::Kind::count, .minimum = 1, .maximum = 1e9};
  name.repeats = static_cast<std::size_t>(std::get<double>(repeats.parse(text.substr(star + 1))));
  return name;
}

std::string DatasetName::text() const { return repeats == 1 ? base : fmt::format("{}*{}", base, repeats); }

bool Case::applies(const Axis& axis) const {
  switch (axis.role) {
    case Axis::Role::input: return true;
    case Axis::Role::user_input: return dataset.is_user_input();
    case Axis::Role::generated_input:
      return !dataset.is_user_input() && workload->description().find_dataset(dataset.base)->generated;
    case Axis::Role::setting: break;
  }
  if (axis.name == "host_memory") return backend() == Backend::cuda && scope == Scope::end_to_end;
  if (axis.name == "threads" && backend() == Backend::omp) return true;
  if (axis.name == reads_axis_name && workload->description().source.empty()) {
    return scope == Scope::command && dataset.is_user_input() && variant->kind == Variant::Kind::tuned &&
           backend() != Backend::mpi;
  }
  const Axis::Reach out_of_reach = scope == Scope::command ? Axis::Reach::engine : Axis::Reach::tool;
  return axis.reach != out_of_reach && contains(variant->axes, axis.name);
}

bool Case::needs(const Axis& axis) const {
  return axis.only_with.first.empty() || word(axis.only_with.first) == axis.only_with.second;
}

double Case::number(const std::string& axis) const {
  const auto* value = std::get_if<double>(find_value(*this, axis));
  return value != nullptr ? *value : 0;
}

std::string Case::word(const std::string& axis) const {
  const auto* value = std::get_if<std::string>(find_value(*this, axis));
  return value != nullptr ? *value : "";
}

int Case::threads() const {
  if (count("threads") > 0) return static_cast<int>(count("threads"));
  return backend() == Backend::seq ? 1 : usable_threads();
}

std::string Case::id() const {
  return fmt::format("{}:{}:{}:{}:{}{}", workload->description().name, name_of(backend()), variant->name,
                     name_of(scope), dataset.text(), named_values(*this, true));
}

std::string Case::as_target() const {
  const Description& description = workload->description();
  const std::string file = description.source.lexically_proximate(std::filesystem::current_path());
  return description.source.empty() || contains(file, ':') ? id() : file + id().substr(description.name.size());
}

std::string Case::input_id() const {
  return fmt::format("{}:{}{}", workload->description().name, dataset.text(), named_values(*this, false));
}

const Workload& find_workload(const Workloads& workloads, std::string_view name) {
  if (is_python_file(name)) return load_python_workload(name, workloads);
  if (const Workload* workload = find_python_workload(name)) return *workload;
  Names names;
  for (const auto& workload : workloads) names.push_back(workload->description().name);
  return *workloads[index_of("workload", name, names)];
}

Case parse_case(const Workloads& workloads, std::string_view id, Scale scale) {
  constexpr std::size_t fixed_parts = 5;
  const Names parts = split(id, ':');
  if (parts.size() < fixed_parts) {
    throw InputError(fmt::format("'{}' is no case id: expected WORKLOAD:BACKEND:VARIANT:SCOPE:DATASET", id));
  }
  const Workload& workload = find_workload(workloads, parts[0]);
  const Description& description = workload.description();
  const Variant& variant = find_variant(description, parse_enum<Backend>("backend", parts[1], backend_names), parts[2]);
  Case c{&workload, &variant, parse_enum<Scope>("scope", parts[3], scope_names),
         DatasetName::parse(description, parts[4])};
  if (!contains(variant.scopes, c.scope)) {
    throw InputError(fmt::format("{} {} does not offer the scope {}", parts[1], parts[2], parts[3]));
  }

  Names axes;
  for (const Axis& axis : description.axes) {
    if (!c.applies(axis)) continue;
    axes.push_back(axis.name);
    c.values[axis.name] = axis.default_value(scale);
  }
  for (std::size_t i = fixed_parts; i < parts.size(); ++i) {
    const std::size_t equals = parts[i].find('=');
    if (equals == std::string::npos) throw InputError(fmt::format("expected AXIS=VALUE, not '{}'", parts[i]));
    const std::string& name = axes[index_of("axis of this case", parts[i].substr(0, equals), axes)];
    c.values[name] = description.find_axis(name)->parse(percent_decode(parts[i].substr(equals + 1)));
  }
  for (const Axis& axis : description.axes) {
    if (!c.needs(axis)) c.values.erase(axis.name);
  }
  return c;
}

}  // namespace breakeven
