#include "datasets/catalogue/cache.hpp"

#include <algorithm>
#include <vector>

#include "harness/os/cache_root.hpp"
#include "harness/os/files.hpp"
#include "harness/os/process.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/hash.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven::datasets {
namespace {

namespace fs = std::filesystem;

// An entry is its value followed by that value's checksum.
constexpr std::size_t checksum_size = 16;
constexpr const char* entry_extension = ".entry";

std::size_t configured_limit() {
  const std::string text = environment("BREAKEVEN_CACHE_LIMIT").value_or("4GiB");
  const auto bytes = parse_quantity(text);
  if (!bytes || *bytes < 0) throw InputError("BREAKEVEN_CACHE_LIMIT must be a size such as 4GiB, not '" + text + "'");
  return static_cast<std::size_t>(std::min(*bytes, 1e18));
}

std::optional<std::string> read_entry(const fs::path& entry) try {
  std::string value = read_file(entry);
  const std::string recorded = value.substr(value.size() - std::min(value.size(), checksum_size));
  value.resize(value.size() - recorded.size());
  if (checksum(value) != recorded) return std::nullopt;
  std::error_code read_only;
  fs::last_write_time(entry, fs::file_time_type::clock::now(), read_only);
  return value;
} catch (const InputError&) {
  return std::nullopt;
}

void evict_down_to(const fs::path& folder, std::size_t bytes) {
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == entry_extension) entries.emplace_back(entry.last_write_time(), entry.path());
  }
  std::sort(entries.rbegin(), entries.rend());
  std::size_t kept = 0;
  for (const auto& [used, path] : entries) {
    if ((kept += fs::file_size(path)) > bytes) fs::remove(path);
  }
}

}  // namespace

Cache::Cache() : Cache(cache_root() ? std::optional(*cache_root() / "inputs") : std::nullopt, configured_limit()) {}

Cache::Cache(std::optional<fs::path> folder, std::size_t limit_bytes)
    : folder_(std::move(folder)), limit_bytes_(limit_bytes) {}

std::string Cache::fetch(const std::string& key, const std::function<std::string()>& build) const {
  if (!folder_) return build();
  const fs::path entry = *folder_ / (checksum(build_checksum() + key) + entry_extension);
  if (auto value = read_entry(entry)) return std::move(*value);
  std::string value = build();
  if (value.size() + checksum_size <= limit_bytes_) store(entry, value);
  return value;
}

void Cache::store(const fs::path& entry, const std::string& value) const try {
  make_folder(*folder_);
  fs::permissions(*folder_, fs::perms::owner_all);  // an entry may come from a file that only its owner can read
  evict_down_to(*folder_, limit_bytes_ - value.size() - checksum_size);
  AtomicFile file(entry);
  file.write(bytes_of(value));
  file.write(bytes_of(checksum(value)));
  file.commit();
} catch (const std::runtime_error&) {
  // A full or read-only disk, or another run evicting at the same time, costs only the saving.
}

}  // namespace breakeven::datasets
