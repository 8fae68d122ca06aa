#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace breakeven::xml {

/// A location path of names or `*`, joined by `/` or `//`, whose last step may be an attribute: `//node/@id`.
class Path {
 public:
  /// Bit i says that step i applies to an element's children and attributes. The bit after the last step says that the
  /// element is selected. For `//a/b`, the state is 001 above the root, 011 in an `a`, and 101 in a `b` within that.
  using State = std::uint64_t;
  /// The state above the root.
  static constexpr State start = 1;

  /// Throws an InputError that says what it does not understand.
  explicit Path(std::string_view text);

  State enter(State parent, std::string_view name) const;

  bool selects_element(State state) const { return state >> steps_.size() != 0; }
  bool may_select_attributes(State state) const { return is_of_attributes_ && (state >> (steps_.size() - 1) & 1) != 0; }
  bool selects_attribute(std::string_view name) const { return matches(steps_.size() - 1, name); }

 private:
  bool matches(std::size_t step, std::string_view name) const { return steps_[step] == name || steps_[step] == "*"; }

  std::vector<std::string> steps_;
  /// The steps that follow `//`, and those that an element can take.
  State at_any_depth_ = 0;
  State of_elements_ = 0;
  bool is_of_attributes_ = false;
};

}  // namespace breakeven::xml
