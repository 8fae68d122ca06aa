#include "impls/xml/query/path.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/runtime/error.hpp"
#include "impls/xml/core/syntax/grammar.hpp"

namespace breakeven::xml {
namespace {

/// A State has a bit for each step, and one more.
constexpr std::size_t most_steps = 63;

class PathReader {
 public:
  PathReader(std::string_view text, Path::Kind kind) : whole_(text), rest_(text), kind_(kind) {}

  bool is_at_end() { return skip_spaces().empty(); }

  bool accept(std::string_view token) {
    const bool is_there = skip_spaces().starts_with(token);
    if (is_there) rest_.remove_prefix(token.size());
    return is_there;
  }

  /// Takes a `.` that is not the start of `..`.
  bool accept_self() { return !skip_spaces().starts_with("..") && accept("."); }

  std::string name() {
    if (accept("*")) return "*";
    const std::string_view word = next_word();
    const bool is_name =
        !word.empty() && !is_digit(word[0]) && word[0] != '.' && word[0] != '-' && !word.ends_with(':');
    if (!is_name || word.find("::") != std::string::npos || is_call(word)) refuse_next("a name or *");
    rest_.remove_prefix(word.size());
    return std::string(word);
  }

  /// Follows a `[`.
  Predicate predicate() {
    if (!is_at_end() && is_digit(rest_[0])) refuse_feature("a position");
    const Predicate::Of of = accept("@")     ? Predicate::Of::attribute
                             : accept_self() ? Predicate::Of::self
                                             : Predicate::Of::child;
    Predicate predicate{of, of == Predicate::Of::self ? "" : name()};
    if (skip_spaces().starts_with('/') || rest_.starts_with('[')) refuse_feature("a path within a predicate");
    if (accept("=")) predicate.value = literal();
    if (!accept("]")) refuse_next("]");
    return predicate;
  }

  [[noreturn]] void refuse(std::string_view why) const {
    const char* examples = kind_ == Path::Kind::absolute ? "/mediawiki/page/title, //page[ns='0'] or //node/@id"
                                                         : "title, revision/text, @id or tag[@k='name']/@v";
    throw InputError(fmt::format("the path '{}' {}. Paths look like {}", whole_, why, examples));
  }

  /// Names the part of XPath that stands here, if it is one.
  [[noreturn]] void refuse_next(std::string_view expected) {
    if (is_at_end()) refuse(fmt::format("ends where {} must stand", expected));
    const std::string_view word = next_word();
    if (const std::size_t colons = word.find("::"); colons != std::string::npos)
      refuse_feature(fmt::format("the axis {}::", word.substr(0, colons)));
    if (word == "and" || word == "or" || word == "div" || word == "mod")
      refuse_feature(fmt::format("the operator '{}'", word));
    if (!word.empty() && is_call(word)) refuse_feature(fmt::format("the function {}()", word));
    for (const auto& [token, feature] : {std::pair("..", "the parent step '..'"),
                                         {".", "the step '.' within it"},
                                         {"|", "a union"},
                                         {"$", "a variable"},
                                         {"(", "parentheses"},
                                         {"!=", "the operator '!='"},
                                         {"<", "the operator '<'"},
                                         {">", "the operator '>'"},
                                         {"+", "the operator '+'"},
                                         {"-", "the operator '-'"},
                                         {"*", "the operator '*'"}}) {
      if (rest_.starts_with(token)) refuse_feature(feature);
    }
    refuse(fmt::format("has '{}' where {} must stand", rest_, expected));
  }

  [[noreturn]] void refuse_feature(std::string_view feature) const {
    refuse(fmt::format("has {}, a part of XPath that is not supported", feature));
  }

 private:
  std::string_view skip_spaces() {
    while (!rest_.empty() && is_space(rest_[0])) rest_.remove_prefix(1);
    return rest_;
  }

  std::string_view next_word() {
    const auto ends_word = [](char byte) {
      return ends_name(byte) || std::string_view("[]|@\\").find(byte) != std::string::npos;
    };
    skip_spaces();
    return {rest_.begin(), std::ranges::find_if(rest_, ends_word)};
  }

  bool is_call(std::string_view word) const {
    const std::size_t next = rest_.find_first_not_of(' ', word.size());
    return next != std::string::npos && rest_[next] == '(';
  }

  std::string literal() {
    if (is_at_end() || (rest_[0] != '\'' && rest_[0] != '"'))
      refuse_feature("a comparison with a number, a function or a path, and not with text in quotes");
    const std::size_t end = rest_.find(rest_[0], 1);
    if (end == std::string::npos) refuse("has a quote that is not closed");
    std::string text(rest_.substr(1, end - 1));
    rest_.remove_prefix(end + 1);
    return text;
  }

  std::string_view whole_;
  std::string_view rest_;
  Path::Kind kind_;
};

}  // namespace

Path::Path(std::string_view text, Kind kind) {
  PathReader reader(text, kind);
  if (kind == Kind::absolute && text.starts_with('(')) reader.refuse_next("/");
  if (kind == Kind::absolute && !text.starts_with('/')) reader.refuse("must start with / or //");
  if (kind == Kind::relative && text.starts_with('/')) reader.refuse("must be relative to its record, as .//name is");
  // A relative path needs no slash before its first step, unless it starts with `.`.
  for (bool needs_slash = kind == Kind::absolute || reader.accept_self(); !needs_slash || !reader.is_at_end();
       needs_slash = true) {
    const State bit = State{1} << steps_.size();
    if (needs_slash && reader.accept("//")) {
      at_any_depth_ |= bit;
    } else if (needs_slash && !reader.accept("/")) {
      reader.refuse_next("/");
    }
    if (is_of_attributes_) reader.refuse("goes on after an attribute");
    if (steps_.size() == most_steps) reader.refuse(fmt::format("has more than {} steps", most_steps));
    is_of_attributes_ = reader.accept("@");
    if (!is_of_attributes_) of_elements_ |= bit;
    Step& step = steps_.emplace_back(Step{reader.name()});
    while (reader.accept("[")) {
      if (is_of_attributes_) reader.refuse_feature("a predicate on an attribute's step");
      looks_ahead_ |= step.predicates.emplace_back(reader.predicate()).of != Predicate::Of::attribute;
    }
    std::ranges::stable_sort(step.predicates, {}, &Predicate::of);
  }
}

std::vector<std::string> Path::names_in_predicates() const {
  std::vector<std::string> names;
  for (const Step& step : steps_) {
    for (const Predicate& predicate : step.predicates) {
      if (predicate.of != Predicate::Of::attribute)
        names.push_back(predicate.of == Predicate::Of::self ? step.name : predicate.name);
    }
  }
  return names;
}

}  // namespace breakeven::xml
