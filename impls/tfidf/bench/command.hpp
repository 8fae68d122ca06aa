#pragma once

#include "impls/tfidf/bench/instance.hpp"

/// The command scope: a file with a document on each line goes to a folder with tfidf.npz.
namespace breakeven::tfidf {

CommandLine command_line_of(const Case& c, const Job& job, const Context& context, const std::filesystem::path& output);
Check check_folder(const Job& job, const std::filesystem::path& output);

}  // namespace breakeven::tfidf
