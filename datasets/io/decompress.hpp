#pragma once

#include "datasets/io/byte_stream.hpp"

namespace breakeven::datasets {

/// Decompresses gzip, bzip2, xz or zstd, which it knows by their first bytes, and passes anything else through. A file
/// may hold several compressed streams. All checksums are checked, and bytes after the last stream are an error.
Stream decompressed(Stream bytes);

/// The same for binary contents, which may start as a compressed file does and must not be unpacked again.
Stream decompressed_once(Stream bytes);

/// Returns the next block of a text in GPU memory, which lasts until the next call, or nothing at the end.
using GpuText = std::function<std::span<const char>()>;

/// Returns what a regular bzip2 file holds, where the GPU has decoded it. The result is null for any other input, and
/// for a file that decompressed() would not give to a GPU.
GpuText decompressed_on_gpu(const std::string& path);

/// bzip2's decoder is a workload, so a program hands it in before it reads any input.
using Unpack = Stream (*)(Stream compressed);
using UnpackOnGpu = GpuText (*)(Stream compressed);
void read_bzip2_with(Unpack decoder, UnpackOnGpu gpu_decoder);

/// Some tars pad a compressed file with zeros, up to a whole record. Any other zeros stand where a stream was lost.
/// `rest` is what follows the last stream at `offset`: all of it, or at least a record.
inline constexpr std::size_t tar_record_bytes = 10240;
bool is_tar_padding(std::string_view rest, std::uint64_t offset);

/// A path's extension in lower case, once that of a compression is taken off: ".tsv" for "A.TSV.gz".
std::string format_extension(const std::string& path);

/// Whether a path ends as a compressed file's does.
bool has_compressed_extension(const std::string& path);

}  // namespace breakeven::datasets
