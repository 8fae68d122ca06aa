#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace breakeven::xml {

/// A condition in brackets: `[@k='name']`, `[ns='0']` or `[.='x']`. Without a value, it asks only that there is one.
struct Predicate {
  enum class Of { attribute, child, self };

  Of of;
  std::string name;
  std::optional<std::string> value;
};

inline bool matches_name(std::string_view test, std::string_view name) { return test == name || test == "*"; }

/// A location path of names or `*`, each with any predicates, joined by `/` or `//`. Its last step may be an
/// attribute: `//node[@id='1']/tag/@v`.
class Path {
 public:
  /// Bit i says that step i applies to an element's children and attributes. The bit after the last step says that the
  /// element is selected. For `//a/b`, the state is 001 above the root, 011 in an `a`, and 101 in a `b` within that.
  using State = std::uint64_t;
  /// The state above the root, or for a relative path, that of the element from which it starts.
  static constexpr State start = 1;

  enum class Kind { absolute, relative };

  /// Throws an InputError that says what it does not understand.
  Path(std::string_view text, Kind kind);

  /// Returns the state of an element. `holds(predicate)` judges that element, and gets those of its attributes first.
  template <class Holds>
  State enter(State parent, std::string_view name, const Holds& holds) const {
    State state = parent & at_any_depth_;
    for (State steps = parent & of_elements_; steps != 0; steps &= steps - 1) {
      const Step& step = steps_[std::countr_zero(steps)];
      bool is_taken = matches_name(step.name, name);
      for (const Predicate& predicate : step.predicates) is_taken = is_taken && holds(predicate);
      if (is_taken) state |= State{2} << std::countr_zero(steps);
    }
    return state;
  }

  bool selects_element(State state) const { return state >> steps_.size() != 0; }
  bool may_select_attributes(State state) const { return is_of_attributes_ && (state >> (steps_.size() - 1) & 1) != 0; }
  bool selects_attribute(std::string_view name) const { return matches_name(steps_.back().name, name); }

  bool is_of_attributes() const { return is_of_attributes_; }
  /// Whether some predicate needs more than an element's start tag.
  bool looks_ahead() const { return looks_ahead_; }

  /// Returns the name in the last step, or an empty string for the path `.`.
  std::string last_name() const { return steps_.empty() ? "" : steps_.back().name; }

  /// Returns the names of the elements whose text a predicate may read.
  std::vector<std::string> names_in_predicates() const;

 private:
  struct Step {
    std::string name;
    std::vector<Predicate> predicates;
  };

  std::vector<Step> steps_;
  /// The steps that follow `//`, and those that an element can take.
  State at_any_depth_ = 0;
  State of_elements_ = 0;
  bool is_of_attributes_ = false;
  bool looks_ahead_ = false;
};

}  // namespace breakeven::xml
