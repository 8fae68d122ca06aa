#include "harness/measure/description.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/measure/case.hpp"
#include "harness/measure/resources.hpp"
#include "harness/os/process.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/quantity.hpp"

namespace breakeven {
namespace {

template <class Named>
const Named* find_named(const std::vector<Named>& items, std::string_view name) {
  const auto found = std::find_if(items.begin(), items.end(), [&](const Named& item) { return item.name == name; });
  return found == items.end() ? nullptr : &*found;
}

/// `./run peers` puts their environment beside the program.
std::optional<std::string> find_peers_python(const Names& modules) {
  const std::filesystem::path own = std::filesystem::read_symlink(own_program).parent_path() / "peers/bin/python3";
  return find_python(modules, std::filesystem::exists(own) ? own.string() : "");
}

}  // namespace

std::string_view Axis::kind_name() const {
  return std::array{"bytes", "count", "real", "word", "text"}.at(static_cast<std::size_t>(kind));
}

Value Axis::parse(std::string_view text) const {
  if (is_path && text.starts_with('/')) throw InputError(name + " takes a relative path, since results record it");
  if (kind == Kind::text || contains(words, text)) return std::string(text);
  if (kind == Kind::word) throw InputError(unknown_name("value of " + name, text, words));

  const auto number = kind == Kind::real ? parse_number(text) : parse_quantity(text);
  const bool whole = kind == Kind::real || (number && *number == std::floor(*number));
  if (number && whole && *number >= minimum && *number <= maximum) return *number + 0.0;  // no negative zero
  const char* expected = kind == Kind::bytes ? "a size" : kind == Kind::count ? "a whole number" : "a number";
  throw InputError(fmt::format("{} takes {} from {} to {}{}, not '{}'", name, expected, format(minimum),
                               format(maximum), words.empty() ? "" : ", or " + join(words, " or "), text));
}

std::string Axis::format(const Value& value) const {
  if (const auto* word = std::get_if<std::string>(&value)) return *word;
  return kind == Kind::bytes ? format_exact_bytes(std::get<double>(value)) : format_number(std::get<double>(value));
}

Value Axis::default_value(Scale scale) const {
  return parse(defaults.at(std::min(defaults.size() - 1, static_cast<std::size_t>(scale))));
}

std::string_view Variant::kind_name() const {
  return std::array{"paper", "tuned", "peer", "partial"}.at(static_cast<std::size_t>(kind));
}

Variant python_peer(Variant variant, const std::string& script, const Names& modules,
                    const std::string& command_script) {
  if (!command_script.empty()) variant.scopes.push_back(Scope::command);
  variant.command = [=](const Case& c) {
    const bool has_own = c.scope == Scope::command && !command_script.empty();
    return Names{find_peers_python(modules).value_or("python3"), resource(has_own ? command_script : script).string()};
  };
  variant.obstacle = [=] {
    return find_peers_python(modules) ? "" : "no Python with " + join(modules, " and ") + " was found";
  };
  variant.versions = [=] { return python_module_versions(find_peers_python(modules).value_or("python3"), modules); };
  return variant;
}

const Axis* Description::size_axis() const {
  const auto found = std::ranges::find_if(axes, [](const Axis& axis) {
    return axis.is_numeric() && (axis.role == Axis::Role::input || axis.role == Axis::Role::generated_input);
  });
  return found == axes.end() ? nullptr : &*found;
}

const Axis* Description::find_axis(std::string_view axis) const { return find_named(axes, axis); }

const Dataset* Description::find_dataset(std::string_view dataset) const { return find_named(datasets, dataset); }

std::vector<Axis> common_axes() {
  return {{.name = "threads",
           .help = "CPU threads",
           .kind = Axis::Kind::count,
           .defaults = {"all"},
           .minimum = 1,
           .maximum = 4096,
           .words = {"all"}},
          {.name = "host_memory",
           .help = "where a cuda case finds its input and leaves its output, end to end",
           .kind = Axis::Kind::word,
           .defaults = {"pinned"},
           .words = {"pinned", "pageable"}}};
}

Names names_of(const std::vector<Scope>& scopes) {
  Names names;
  for (const Scope scope : scopes) names.emplace_back(name_of(scope));
  return names;
}

}  // namespace breakeven
