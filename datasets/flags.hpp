#pragma once

#include "datasets/formats/documents.hpp"
#include "harness/measure/case.hpp"
#include "harness/measure/command.hpp"

namespace breakeven::datasets {

/// How to read an input, as a tool's flags and as the axes of `run --input`.
class InputFlags {
 public:
  /// Each kind has the flags of those before it.
  enum class Kind { text, column, corpus };

  explicit InputFlags(Kind kind) : kind_(kind) {}
  /// With the values of a case's axes.
  InputFlags(Kind kind, const Case& c);

  /// They point into this object.
  std::vector<Option> options();
  /// Puts those among a tool's own, in front of the one that is called `flag`.
  void insert_before(std::string_view flag, std::vector<Option>& others);
  /// Returns a workload's own axes, and after them one for each flag and the axis `reads`.
  static std::vector<Axis> with_axes(Kind kind, std::vector<Axis> all);

  /// A tool's arguments that read `path` with these flags.
  Names arguments(const std::string& path) const;
  /// Whether that is a plain file, which these flags take as it is or by lines.
  bool reads_plain_text(const std::string& path) const;

  /// The first flag that was given, or nothing.
  std::string first_given() const;

  /// These throw an InputError for a bad value, and for flags that do not go together.
  Encoding encoding() const;
  ColumnFormat column_format() const;
  DocumentFormat document_format() const;

  /// As the user typed them. A flag that was not given is empty.
  struct Values {
    std::string encoding;
    std::string encoding_errors;
    std::string column;
    std::string separator;
    std::string quote;
    std::string header_line;
    std::string blank_lines;
    std::string id_column;
    std::string first_id;
    bool lines = false;
    bool allow_uncut = false;
  };

 private:
  Kind kind_;
  Values values_;
};

/// A message about an input, with the flags that it offers spelled as `run` and `advise` take them.
std::string with_flags_as_axes(std::string message);

/// Runs `load`, and spells the flags in its InputError in that way.
template <class Load>
auto load_for_case(const Load& load) try {
  return load();
} catch (const InputError& error) {
  throw InputError(with_flags_as_axes(error.what()));
}

}  // namespace breakeven::datasets
