#pragma once

#include "impls/ssi/bench/data.hpp"

/// The command scope: a folder of documents and their links go to a model file. The tool decides when to stop.
namespace breakeven::ssi {

CommandLine command_line_of(const Case& c, const Context& context, const std::filesystem::path& output);

/// The model must hold the problem's vectors and held-out links, and err on those no more than `most_error`.
Check check_model(const Problem& problem, double most_error, const std::filesystem::path& output);

}  // namespace breakeven::ssi
