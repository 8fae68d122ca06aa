#pragma once

#include <string>
#include <string_view>

/// Our JSON and TOML libraries recurse once a level, so a file that nests without end would overflow the stack.
/// These return the text, or throw an InputError that names the file and the line.
namespace breakeven {

std::string_view shallow_json(std::string_view text, const std::string& name);
/// toml++ limits brackets itself; this limits the parts of dotted keys.
std::string_view shallow_toml(std::string_view text, const std::string& name);

}  // namespace breakeven
