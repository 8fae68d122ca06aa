#pragma once

#include "datasets/io/single_text.hpp"
#include "harness/runtime/names.hpp"
#include "impls/xml/xml.hpp"

/// How the tool reads a user's document.
namespace breakeven::xml {

/// Streams the text through the parser, which was made with these options. Throws a SyntaxError.
Summary stream_text(Parser& parser, const Options& options, datasets::SingleText& text, const Visit& visit);

/// Counts a bzip2 file's elements on the GPU that decodes it. Returns nothing if stream_text() must read the file.
std::optional<Summary> count_where_decoded(const std::string& path, const datasets::Encoding& encoding,
                                           const Options& options);

/// Shows `visit` such a file, thinned on that GPU to the text within the `wanted` elements. Returns nothing, with
/// nothing shown, if stream_text() must read the file. Throws an InputError for a fault.
std::optional<Summary> query_where_decoded(const std::string& path, const datasets::Encoding& encoding,
                                           const Options& options, const Names& wanted, const Visit& visit);

/// The size of the text if ranks can each read a range of the file at `path`, and otherwise zero.
std::uint64_t size_to_share(datasets::SingleText& text, const std::string& path);

/// Opens the file for one rank. Throws an InputError unless it has the size that rank 0 has found.
Source open_shared(const std::string& path, std::uint64_t size, int threads);

}  // namespace breakeven::xml
