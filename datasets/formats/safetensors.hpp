#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <ranges>
#include <string>
#include <vector>

#include "harness/os/files.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven::datasets {

/// The type under which an array of T is stored. A struct is stored as a row of 32-bit words.
template <class T>
inline constexpr const char* tensor_type = std::is_same_v<T, float>           ? "F32"
                                           : std::is_same_v<T, double>        ? "F64"
                                           : std::is_same_v<T, std::uint64_t> ? "U64"
                                           : sizeof(T) == 1                   ? "U8"
                                                                              : "U32";

struct Tensor {
  std::string type;  ///< U8, U32, U64, F32 or F64
  std::vector<std::uint64_t> shape;
  std::span<const std::byte> bytes;
};

/// What a safetensors file holds. Ours carry a checksum of everything else among their metadata.
struct Tensors {
  std::map<std::string, std::string> metadata;
  std::map<std::string, Tensor> tensors;

  /// Resizes the array to a tensor's length, and fills it. Throws an InputError if that is missing or of another type.
  template <class Array>
  void copy_to(const std::string& name, Array& array) const {
    using T = std::ranges::range_value_t<Array>;
    const auto found = tensors.find(name);
    if (found == tensors.end() || found->second.type != tensor_type<T> || found->second.bytes.size() % sizeof(T) != 0)
      throw InputError("it is damaged: its tensors do not fit each other");
    array.resize(found->second.bytes.size() / sizeof(T));
    std::ranges::copy(found->second.bytes, reinterpret_cast<std::byte*>(array.data()));
  }
};

/// Writes the file whole or not at all, and adds the checksum.
void write_safetensors(const std::filesystem::path& path, const Tensors& contents);
/// The same into a file that the caller commits.
void write_safetensors(AtomicFile& file, const Tensors& contents);

/// The tensors view `bytes`. Throws an InputError that starts with `name` unless the checksum holds.
Tensors read_safetensors(std::span<const std::byte> bytes, const std::string& name);

/// Returns a tensor that views a contiguous array.
template <class Array>
Tensor tensor_of(const Array& array) {
  using T = std::ranges::range_value_t<Array>;
  constexpr std::size_t word_bytes = 4;
  static_assert(sizeof(T) == 1 || sizeof(T) % word_bytes == 0);
  Tensor tensor{tensor_type<T>, {array.size()}, std::as_bytes(std::span(array.data(), array.size()))};
  if (std::is_class_v<T>) tensor.shape.push_back(sizeof(T) / word_bytes);
  return tensor;
}

/// Writes a scratch file for another process of the same run. It has no checksum, and is not flushed to the disk.
void write_scratch_tensors(const std::filesystem::path& path, const std::map<std::string, Tensor>& tensors);

/// Maps such a scratch file, and reads nothing but its header. Every call throws an InputError that names the file if
/// the file is damaged, or if the tensor is missing or of another type.
class MappedTensors {
 public:
  explicit MappedTensors(const std::filesystem::path& path);

  /// Returns a tensor of numbers in place. The view lasts as long as this object.
  template <class T>
  requires std::is_arithmetic_v<T> std::span<const T> view(const std::string& name)
  const {
    const std::span bytes = find(name, tensor_type<T>, sizeof(T), alignof(T));
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  /// Resizes the array to the tensor's length, and fills it.
  template <class Array>
  void copy_to(const std::string& name, Array& array) const {
    using T = std::ranges::range_value_t<Array>;
    const std::span bytes = find(name, tensor_type<T>, sizeof(T), 1);
    array.resize(bytes.size() / sizeof(T));
    std::ranges::copy(bytes, reinterpret_cast<std::byte*>(array.data()));
  }

 private:
  std::span<const std::byte> find(const std::string& name, const std::string& type, std::size_t element_bytes,
                                  std::size_t alignment) const;

  std::string path_;
  MappedFile file_;
  std::map<std::string, Tensor> tensors_;
};

}  // namespace breakeven::datasets
