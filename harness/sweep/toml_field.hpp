#pragma once

#include <toml++/toml.h>
#include <filesystem>

#include <optional>

#include "harness/runtime/error.hpp"
#include "harness/runtime/names.hpp"

namespace breakeven {

/// A value in a TOML file. Whatever is wrong with it becomes an InputError with the file and the line.
class Field {
 public:
  Field(const toml::node& node, std::string key) : node_(&node), key_(std::move(key)) {}

  const std::string& key() const { return key_; }
  std::string where() const;
  [[noreturn]] void fail(const std::string& message) const;

  /// Runs `read`, and puts this field's place in front of its InputError.
  template <class Read>
  auto located(const Read& read) const {
    try {
      return read();
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

  bool is_table() const { return node_->is_table(); }
  bool is_list() const { return node_->is_array(); }

  std::string text() const;
  double number() const;
  double number(double minimum, double maximum) const;
  bool flag() const;
  /// A string as it is, or a number written out.
  std::string scalar() const;
  std::string one_of(const Names& valid) const;

  /// The elements of a list; any other value counts as a list of one.
  std::vector<Field> elements() const;

  /// A table's entries, in the file's order. It refuses keys outside `valid`.
  std::vector<Field> entries(const Names& valid) const;
  std::optional<Field> find(const std::string& key) const;
  Field at(const std::string& key) const;
  std::string text_or(const std::string& key, const std::string& fallback) const;
  /// The elements under a key, or none if it is missing.
  std::vector<Field> elements_of(const std::string& key) const;

  /// Refuses a file whose `version` is another. `kind` names such files, in the plural.
  void require_version(const std::string& kind, int version) const;

 private:
  const toml::table& table() const;

  const toml::node* node_;
  std::string key_;
};

toml::table parse_toml(const std::string& text, const std::string& name);
toml::table parse_toml_file(const std::filesystem::path& file);

}  // namespace breakeven
