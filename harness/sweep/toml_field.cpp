#include "harness/sweep/toml_field.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/os/files.hpp"
#include "harness/os/nesting.hpp"
#include "harness/runtime/quantity.hpp"

namespace breakeven {

std::string Field::where() const {
  const toml::source_region& source = node_->source();
  return fmt::format("{}:{}", source.path ? *source.path : "", source.begin.line);
}

void Field::fail(const std::string& message) const { throw InputError(where() + ": " + message); }

std::string Field::text() const {
  if (!node_->is_string()) fail(fmt::format("'{}' must be text in quotes", key_));
  return node_->as_string()->get();
}

double Field::number() const {
  const auto value = node_->value<double>();
  if (!value || std::isnan(*value)) fail(fmt::format("'{}' must be a number", key_));
  return *value;
}

double Field::number(double minimum, double maximum) const {
  if (number() < minimum || number() > maximum) {
    fail(fmt::format("'{}' must be from {} to {}", key_, format_number(minimum), format_number(maximum)));
  }
  return number();
}

bool Field::flag() const {
  if (!node_->is_boolean()) fail(fmt::format("'{}' must be true or false", key_));
  return node_->as_boolean()->get();
}

std::string Field::scalar() const {
  if (node_->is_number()) return format_number(number());
  if (!node_->is_string()) fail(fmt::format("a value of '{}' must be a number, or text in quotes", key_));
  return text();
}

std::string Field::one_of(const Names& valid) const {
  if (!contains(valid, text())) fail(unknown_name("value of " + key_, text(), valid));
  return text();
}

std::vector<Field> Field::elements() const {
  if (!is_list()) return {*this};
  std::vector<Field> fields;
  for (const toml::node& element : *node_->as_array()) fields.emplace_back(element, key_);
  return fields;
}

std::vector<Field> Field::entries(const Names& valid) const {
  std::vector<Field> fields;
  for (const auto& [key, node] : table()) fields.emplace_back(node, std::string(key.str()));
  std::stable_sort(fields.begin(), fields.end(),
                   [](const Field& a, const Field& b) { return a.node_->source().begin < b.node_->source().begin; });
  for (const Field& field : fields) {
    if (!contains(valid, field.key_)) field.fail(unknown_name("key", field.key_, valid));
  }
  return fields;
}

std::optional<Field> Field::find(const std::string& key) const {
  const toml::node* node = table().get(key);
  return node == nullptr ? std::nullopt : std::optional(Field(*node, key));
}

Field Field::at(const std::string& key) const {
  const auto field = find(key);
  if (!field) fail(fmt::format("{} needs the key '{}'", key_.empty() ? "the file" : "'" + key_ + "'", key));
  return *field;
}

std::string Field::text_or(const std::string& key, const std::string& fallback) const {
  return find(key) ? at(key).text() : fallback;
}

std::vector<Field> Field::elements_of(const std::string& key) const {
  return find(key) ? at(key).elements() : std::vector<Field>();
}

void Field::require_version(const std::string& kind, int version) const {
  if (find("version") && at("version").number() != version) {
    at("version").fail(fmt::format("this build reads {} of version {}", kind, version));
  }
}

const toml::table& Field::table() const {
  if (!is_table()) fail(fmt::format("'{}' must be a table", key_));
  return *node_->as_table();
}

toml::table parse_toml_file(const std::filesystem::path& file) { return parse_toml(read_file(file), file.string()); }

toml::table parse_toml(const std::string& text, const std::string& name) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw InputError(name + ":1: the file is UTF-16, and TOML must be UTF-8; save it as that");
  }
  try {
    return toml::parse(shallow_toml(text, name), name);
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}:{}: {}", name, error.source().begin.line, error.description()));
  }
}

}  // namespace breakeven
