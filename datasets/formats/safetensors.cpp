#include "datasets/formats/safetensors.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "harness/os/nesting.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/hash.hpp"

namespace breakeven::datasets {
namespace {

using Json = nlohmann::json;

constexpr const char* metadata_key = "__metadata__";

std::string checksum_of(const Tensors& contents) {
  Json summary = {contents.metadata};
  for (const auto& [name, tensor] : contents.tensors)
    summary.push_back({name, tensor.type, tensor.shape, parallel_checksum(tensor.bytes)});
  return checksum(summary.dump());
}

/// Passes the file's bytes to `write`, part by part.
template <class Write>
void serialise(const Tensors& contents, const Write& write) {
  // The format allows no gaps, so wider types go first to keep each tensor aligned.
  std::vector<std::pair<std::string, Tensor>> ordered(contents.tensors.begin(), contents.tensors.end());
  std::ranges::stable_sort(ordered, std::greater(),
                           [](const auto& entry) { return std::stoi(entry.second.type.substr(1)); });
  Json header = {{metadata_key, contents.metadata}};
  for (std::size_t offset = 0; const auto& [name, tensor] : ordered) {
    header[name] = {
        {"dtype", tensor.type}, {"shape", tensor.shape}, {"data_offsets", {offset, offset + tensor.bytes.size()}}};
    offset += tensor.bytes.size();
  }
  std::string text = header.dump();
  // Spaces fill the header up to a multiple of 8 bytes, so that the first tensor is aligned.
  text.append(7 - (text.size() + 7) % 8, ' ');
  const std::uint64_t size = text.size();

  write(std::as_bytes(std::span(&size, 1)));
  write(bytes_of(text));
  for (const auto& [name, tensor] : ordered) write(tensor.bytes);
}

/// Reads the header, and checks that the tensors fill the rest of the file.
Tensors parse_tensors(std::span<const std::byte> bytes, const std::string& name) try {
  const auto require = [&](bool holds, const char* cause) {
    if (!holds) throw InputError(name + ": " + cause);
  };
  std::uint64_t size = UINT64_MAX;
  if (bytes.size() >= sizeof(size)) std::memcpy(&size, bytes.data(), sizeof(size));
  require(bytes.size() >= sizeof(size) && size <= bytes.size() - sizeof(size),
          "it is no safetensors file, or is cut short");
  const std::string_view header_text(reinterpret_cast<const char*>(bytes.data()) + sizeof(size), size);
  const Json header = Json::parse(shallow_json(header_text, name));
  const std::span data = bytes.subspan(sizeof(size) + size);

  Tensors contents{header.value(metadata_key, Json::object())};
  std::uint64_t claimed = 0;
  for (const auto& [key, entry] : header.items()) {
    if (key == metadata_key) continue;
    const auto [begin, end] = entry.at("data_offsets").get<std::array<std::uint64_t, 2>>();
    require(begin <= end && end <= data.size(), "it is damaged or cut short");
    contents.tensors[key] = {entry.at("dtype"), entry.at("shape"), data.subspan(begin, end - begin)};
    claimed += end - begin;
  }
  require(claimed == data.size(), "it is damaged: its tensors do not fill it");
  return contents;
} catch (const Json::exception&) {
  throw InputError(name + ": it is no safetensors file, or its header is damaged");
}

}  // namespace

void write_safetensors(AtomicFile& file, const Tensors& contents) {
  Tensors with_checksum = contents;
  with_checksum.metadata["checksum"] = checksum_of(contents);
  serialise(with_checksum, [&](std::span<const std::byte> part) { file.write(part); });
}

void write_safetensors(const std::filesystem::path& path, const Tensors& contents) {
  AtomicFile file(path);
  write_safetensors(file, contents);
  file.commit();
}

Tensors read_safetensors(std::span<const std::byte> bytes, const std::string& name) {
  Tensors contents = parse_tensors(bytes, name);
  const auto recorded = contents.metadata.extract("checksum");
  if (recorded.empty()) throw InputError(name + ": it has no checksum, so breakeven did not write it");
  if (recorded.mapped() != checksum_of(contents))
    throw InputError(name + ": it is damaged: its checksum does not hold");
  return contents;
}

void write_scratch_tensors(const std::filesystem::path& path, const std::map<std::string, Tensor>& tensors) {
  const Descriptor file = open_file(path, O_WRONLY | O_CREAT | O_TRUNC);
  serialise({.tensors = tensors}, [&](std::span<const std::byte> part) { write_all(file, part, path); });
}

MappedTensors::MappedTensors(const std::filesystem::path& path)
    : path_(path), file_(path), tensors_(parse_tensors(file_.bytes(), path_).tensors) {}

std::span<const std::byte> MappedTensors::find(const std::string& name, const std::string& type,
                                               std::size_t element_bytes, std::size_t alignment) const {
  const auto found = tensors_.find(name);
  if (found == tensors_.end() || found->second.type != type)
    throw InputError(path_ + ": it has no tensor '" + name + "' of type " + type);
  const std::span bytes = found->second.bytes;
  // A mapping starts on a page, so a tensor's offset in the file decides its alignment.
  const auto offset = static_cast<std::size_t>(bytes.data() - file_.bytes().data());
  if (bytes.size() % element_bytes != 0 || offset % alignment != 0)
    throw InputError(path_ + ": its tensor '" + name + "' is cut short, or is not aligned");
  return bytes;
}

}  // namespace breakeven::datasets
