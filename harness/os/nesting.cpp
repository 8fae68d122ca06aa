#include "harness/os/nesting.hpp"

#include <algorithm>

#include "harness/runtime/error.hpp"

namespace breakeven {
namespace {

constexpr std::ptrdiff_t most_levels = 100;

[[noreturn]] void refuse(std::string_view text_before, const std::string& name) {
  throw InputError(name + ":" + std::to_string(std::ranges::count(text_before, '\n') + 1) + ": it nests more than " +
                   std::to_string(most_levels) + " levels deep");
}

}  // namespace

std::string_view shallow_json(std::string_view text, const std::string& name) {
  std::ptrdiff_t level = 0;
  bool is_in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') is_in_string = !is_in_string;
    if (c == '\\') ++i;
    if (is_in_string) continue;
    if (c == ']' || c == '}') --level;
    if ((c == '[' || c == '{') && ++level > most_levels) refuse(text.substr(0, i), name);
  }
  return text;
}

std::string_view shallow_toml(std::string_view text, const std::string& name) {
  std::ptrdiff_t level = 1;
  for (std::size_t i = 1; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\n' || c == '=' || c == ',') level = 1;
    if (c == '.' && text[i - 1] != '.' && ++level > most_levels) refuse(text.substr(0, i), name);
  }
  return text;
}

}  // namespace breakeven
