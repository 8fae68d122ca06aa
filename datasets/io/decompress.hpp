#pragma once

#include "datasets/io/byte_stream.hpp"

namespace breakeven::datasets {

/// Decompresses gzip, bzip2, xz or zstd, which it knows by their first bytes, and passes anything else through. A file
/// may hold several compressed streams. All checksums are checked, and bytes after the last stream are an error.
Stream decompressed(Stream bytes);

/// The same for binary contents, which may start as a compressed file does and must not be unpacked again.
Stream decompressed_once(Stream bytes);

/// A path's extension in lower case, once that of a compression is taken off: ".tsv" for "A.TSV.gz".
std::string format_extension(const std::string& path);

/// Whether a path ends as a compressed file's does.
bool has_compressed_extension(const std::string& path);

}  // namespace breakeven::datasets
