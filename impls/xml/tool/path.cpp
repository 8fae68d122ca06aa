#include "impls/xml/tool/path.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "harness/runtime/error.hpp"
#include "impls/xml/core/syntax/tag.hpp"

namespace breakeven::xml {
namespace {

/// A State has a bit for each step, and one more.
constexpr std::size_t most_steps = 63;

bool is_name(std::string_view step) {
  return !step.empty() && step[0] != '.' && std::none_of(step.begin(), step.end(), ends_name) &&
         step.find_first_of("[]|@\\") == std::string_view::npos && step.find("::") == std::string_view::npos;
}

}  // namespace

Path::Path(std::string_view text) {
  const auto refuse = [whole = text](std::string_view why) {
    throw InputError(
        fmt::format("the path '{}' {}. Paths look like /mediawiki/page/title, //title or //node/@id", whole, why));
  };
  if (!text.starts_with('/')) refuse("must start with / or //");
  while (!text.empty()) {
    if (is_of_attributes_) refuse("goes on after an attribute");
    if (steps_.size() == most_steps) refuse(fmt::format("has more than {} steps", most_steps));
    const State bit = State{1} << steps_.size();
    if (text.starts_with("//")) at_any_depth_ |= bit;
    text.remove_prefix(text.starts_with("//") ? 2 : 1);
    std::string_view step = text.substr(0, text.find('/'));
    text.remove_prefix(step.size());
    is_of_attributes_ = step.starts_with('@');
    is_of_attributes_ ? step.remove_prefix(1) : void(of_elements_ |= bit);
    if (step != "*" && !is_name(step)) refuse(fmt::format("has '{}' where a name or * must stand", step));
    steps_.emplace_back(step);
  }
}

Path::State Path::enter(State parent, std::string_view name) const {
  State state = parent & at_any_depth_;
  for (State steps = parent & of_elements_; steps != 0; steps &= steps - 1) {
    if (const int step = std::countr_zero(steps); matches(step, name)) state |= State{2} << step;
  }
  return state;
}

}  // namespace breakeven::xml
