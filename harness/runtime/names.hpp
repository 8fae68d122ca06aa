#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace breakeven {

using Names = std::vector<std::string>;

/// Returns the parts between the separators, with the empty ones: "a,,b" has three, and "" has one.
Names split(std::string_view text, char separator);

/// Returns the names in one string, with `separator` between them.
std::string join(const Names& names, std::string_view separator = ", ");

/// Returns whether an element of `range` equals `item`.
template <class Range, class Item>
bool contains(const Range& range, const Item& item) {
  return std::find(std::begin(range), std::end(range), item) != std::end(range);
}

/// Appends an item unless it is there.
template <class Item>
void add_once(std::vector<Item>& items, const Item& item) {
  if (!contains(items, item)) items.push_back(item);
}

/// Returns the message "unknown WHAT 'NAME'". It suggests a valid name that is near, and lists all if they are few.
std::string unknown_name(std::string_view what, std::string_view name, const Names& valid);

/// Returns the position of `name` in `valid`. Throws an InputError with the message above if it has none.
std::size_t index_of(std::string_view what, std::string_view name, const Names& valid);

/// Returns the enumerator whose value is the position of `name` in `names`. Throws as index_of() does.
template <class Enum, class Range>
Enum parse_enum(std::string_view what, std::string_view name, const Range& names) {
  return static_cast<Enum>(index_of(what, name, Names(std::begin(names), std::end(names))));
}

/// Returns a short name for a file: "Figure 3: CPU" gives "figure-3-cpu". A text without ASCII letters and digits gives
/// "unnamed".
std::string slug_of(std::string_view text);

/// Returns the text with each byte other than a letter, a digit or one of `._-` written as %XX.
std::string percent_encode(std::string_view text);

/// Undoes percent_encode(). A `%` without two hexadecimal digits after it stays as it is.
std::string percent_decode(std::string_view text);

}  // namespace breakeven
