#include "datasets/formats/safetensors.hpp"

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

}  // namespace

void write_safetensors(const std::filesystem::path& path, const Tensors& contents) {
  // The format allows no gaps, so wider types go first to keep each tensor aligned.
  std::vector<std::pair<std::string, Tensor>> ordered(contents.tensors.begin(), contents.tensors.end());
  std::ranges::stable_sort(ordered, std::greater(),
                           [](const auto& entry) { return std::stoi(entry.second.type.substr(1)); });
  Json header = {{metadata_key, contents.metadata}};
  header[metadata_key]["checksum"] = checksum_of(contents);
  for (std::size_t offset = 0; const auto& [name, tensor] : ordered) {
    header[name] = {
        {"dtype", tensor.type}, {"shape", tensor.shape}, {"data_offsets", {offset, offset + tensor.bytes.size()}}};
    offset += tensor.bytes.size();
  }
  std::string text = header.dump();
  text.append(7 - (text.size() + 7) % 8, ' ');
  const std::uint64_t size = text.size();

  AtomicFile file(path);
  file.write(std::as_bytes(std::span(&size, 1)));
  file.write(bytes_of(text));
  for (const auto& [name, tensor] : ordered) file.write(tensor.bytes);
  file.commit();
}

Tensors read_safetensors(std::span<const std::byte> bytes, const std::string& name) try {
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
  const auto recorded = contents.metadata.extract("checksum");
  require(!recorded.empty(), "it has no checksum, so breakeven did not write it");
  std::uint64_t claimed = 0;
  for (const auto& [key, entry] : header.items()) {
    if (key == metadata_key) continue;
    const auto [begin, end] = entry.at("data_offsets").get<std::array<std::uint64_t, 2>>();
    require(begin <= end && end <= data.size(), "it is damaged or cut short");
    contents.tensors[key] = {entry.at("dtype"), entry.at("shape"), data.subspan(begin, end - begin)};
    claimed += end - begin;
  }
  require(claimed == data.size(), "it is damaged: its tensors do not fill it");
  require(recorded.mapped() == checksum_of(contents), "it is damaged: its checksum does not hold");
  return contents;
} catch (const Json::exception&) {
  throw InputError(name + ": it is no safetensors file, or its header is damaged");
}

}  // namespace breakeven::datasets
