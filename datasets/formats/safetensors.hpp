#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/os/files.hpp"

namespace breakeven::datasets {

struct Tensor {
  std::string type;  ///< U8, U32, U64 or F32
  std::vector<std::uint64_t> shape;
  std::span<const std::byte> bytes;
};

/// What a safetensors file holds. Ours carry a checksum of everything else among their metadata.
struct Tensors {
  std::map<std::string, std::string> metadata;
  std::map<std::string, Tensor> tensors;
};

/// Whole or not at all.
void write_safetensors(const std::filesystem::path& path, const Tensors& contents);

/// The tensors view `bytes`. Throws an InputError that starts with `name` unless the checksum holds.
Tensors read_safetensors(std::span<const std::byte> bytes, const std::string& name);

}  // namespace breakeven::datasets
