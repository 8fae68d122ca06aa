#include "impls/xml/errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "harness/runtime/host/counting.hpp"
#include "impls/xml/core/causes.hpp"
#include "impls/xml/core/syntax/grammar.hpp"

namespace breakeven::xml {

void Place::advance(std::string_view text) {
  if (line_ == 1 && column_ == 1 && text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  if (text.empty()) return;
  const char* bytes = text.data();
  line_ += static_cast<int>(bytes[0] == '\r' || (bytes[0] == '\n' && !follows_return_));
  line_ += count_places(1, text.size(), [=](std::size_t i) {
    return (bytes[i] == '\r') | ((bytes[i] == '\n') & (bytes[i - 1] != '\r'));
  });
  follows_return_ = text.back() == '\r';

  std::size_t line_start = 0;
  for (const char line_break : {'\n', '\r'}) {
    const void* last = memrchr(bytes + line_start, line_break, text.size() - line_start);
    if (last != nullptr) line_start = static_cast<const char*>(last) + 1 - bytes;
  }
  if (line_start > 0) column_ = 1;
  column_ += count_places(line_start, text.size(), [=](std::size_t i) { return !is_continuation(bytes[i]); });
}

SyntaxError::SyntaxError(Place where, const std::string& cause)
    : InputError(fmt::format("line {}, column {}: {}", where.line(), where.column(), cause)), place(where) {}

std::string causes::undeclared_entity(std::string_view name) {
  return fmt::format("the entity &{}; is not declared", abbreviated(name));
}

std::string abbreviated(std::string_view name) {
  constexpr std::size_t longest_name = 60;
  std::size_t size = longest_name;
  if (name.size() <= size) return std::string(name);
  while (size > 0 && is_continuation(name[size])) --size;
  return std::string(name.substr(0, size)) + "...";
}

}  // namespace breakeven::xml
