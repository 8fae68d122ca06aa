#include "harness/runtime/error.hpp"
#include "impls/segment/characters.hpp"
#include "impls/segment/compiler.hpp"

namespace breakeven::segment {
namespace {

/// Takes the first stretch without white space off a text.
std::string_view take_word(std::string_view& text) {
  Cursor cursor{text.data(), text.size(), 0};
  std::size_t start = 0;
  while (start < text.size() && is_space(cursor.next())) start = cursor.at;
  std::size_t end = cursor.at;
  while (!is_space(cursor.next())) end = cursor.at;
  const std::string_view word = text.substr(start, end - start);
  text.remove_prefix(end);
  return word;
}

}  // namespace

std::optional<std::string_view> Compiler::word_of_entry(std::string_view entry) {
  const std::string_view word = take_word(entry);
  if (!take_word(entry).empty()) return std::nullopt;
  // The text is UTF-8 and the word has no white space, so only its length can be at fault.
  const std::string fault = word.size() > Dictionary::most_characters ? Dictionary::fault_of(word) : "";
  if (!fault.empty()) throw InputError(fault);
  return word;
}

}  // namespace breakeven::segment
