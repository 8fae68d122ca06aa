#pragma once

#include <optional>
#include <string_view>

namespace breakeven::segment {

/// The word that an entry of a word list stands for: the entry without the white space around it, which may be empty.
/// Returns nothing if it has white space inside, since no word can match it. Throws an InputError if it is too long.
/// The entry must be UTF-8.
std::optional<std::string_view> word_of_entry(std::string_view entry);

}  // namespace breakeven::segment
