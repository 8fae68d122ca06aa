#pragma once

#include "impls/segment/bench/instance.hpp"

/// The command scope: a word list and a file of text go to printed words, or to their counts.
namespace breakeven::segment {

CommandLine command_line_of(const Case& c, const Job& job, const Context& context);
Check check_printed(const Case& c, const Job& job, const std::filesystem::path& output);

}  // namespace breakeven::segment
