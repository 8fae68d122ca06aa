#pragma once

#include <string>
#include <string_view>

/// Compressed input for the benchmarks, through libbz2.
namespace breakeven::datasets {

/// Returns one stream, with blocks of `level` times 100,000 bytes.
std::string bzip2_stream(std::string_view text, int level = 9);

/// Returns a file of several streams, which threads compress side by side, as pbzip2 does.
std::string bzip2_file(std::string_view text, int level = 9);

}  // namespace breakeven::datasets
