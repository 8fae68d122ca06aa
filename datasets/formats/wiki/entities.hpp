#pragma once

#include <string>
#include <string_view>

namespace breakeven::datasets {

/// If `text` starts with a character reference of HTML 4, such as `&eacute;` or `&#233;`, appends its character and
/// returns its length. Otherwise returns zero.
std::size_t append_entity(std::string_view text, std::string& out);

void append_character(std::uint32_t code_point, std::string& out);

}  // namespace breakeven::datasets
