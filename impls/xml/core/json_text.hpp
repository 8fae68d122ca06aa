#pragma once

#include <string>
#include <string_view>

namespace breakeven::xml {

/// Decodes the start of an element's text, and appends it as the inside of a JSON string. It knows what running text is
/// full of: line feeds, tabs, quotes, backslashes and the five predefined entities. It stops at any other control
/// character or reference, and up to 135 bytes before the end. Returns how many bytes it has taken.
std::size_t append_plain_json(std::string_view raw, std::string& json);

}  // namespace breakeven::xml
