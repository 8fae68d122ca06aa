#pragma once

#include "impls/xml/errors.hpp"

namespace breakeven::xml {

/// The causes of faults that more than one reader gives.
namespace causes {
inline constexpr const char* not_utf8 = "this is not UTF-8";
inline constexpr const char* control_character = "XML does not allow this control character";
std::string undeclared_entity(std::string_view name);
}  // namespace causes

/// A name for a message, cut short if it is long.
std::string abbreviated(std::string_view name);

}  // namespace breakeven::xml
