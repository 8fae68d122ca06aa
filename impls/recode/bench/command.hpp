#pragma once

#include "impls/recode/bench/instance.hpp"

/// The command scope: two tables go to a merged dictionary and references. The column's references stand for values,
/// and its last tenth is the delta.
namespace breakeven::recode {

CommandLine command_line_of(const Job& job, const std::filesystem::path& folder, const std::filesystem::path& output);
Check check_merged(const Job& job, const std::filesystem::path& output);

/// With reads=given, the user's whole table is encoded, or the user's raw column is recoded.
CommandLine command_line_on_given(const Case& c, const Job& job, const Context& context,
                                  const std::filesystem::path& output);
Check check_given(const Job& job, const Context& context, const std::filesystem::path& output);

}  // namespace breakeven::recode
