#include "harness/adapters/words.hpp"

#include <fmt/format.h>

#include <utility>

#include "harness/runtime/error.hpp"

namespace breakeven {

Names split_words(std::string_view command) {
  using namespace std::string_view_literals;
  const auto refuse = [&](std::string_view fault) { throw InputError(fmt::format("'{}': {}", command, fault)); };
  Names words;
  bool is_in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const char c = command[i];
    if (quote == 0 && contains(" \t\n"sv, c)) {
      is_in_word = false;
      continue;
    }
    if (quote == 0 && contains("|&;<>`$"sv, c))
      refuse(fmt::format("no shell reads it, so '{}' has no meaning; put it in quotes, or write sh -c '...'", c));
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    const bool has_next = i + 1 < command.size();
    if (c == '\\' && has_next && (quote == 0 || (quote == '"' && contains(R"(\"$`)"sv, command[i + 1])))) {
      words.back() += command[++i];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) refuse("a quote is not closed");
  if (words.empty()) refuse("the command is empty");
  return words;
}

}  // namespace breakeven
