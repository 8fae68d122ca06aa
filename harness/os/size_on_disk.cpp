#include "harness/os/size_on_disk.hpp"

#include <map>
#include <mutex>

namespace breakeven {

namespace fs = std::filesystem;

double size_on_disk(const fs::path& path, double most) {
  constexpr std::size_t all_asked = 1000;
  constexpr std::size_t stride = 31;
  static std::map<fs::path, double> known;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const auto [total, is_new] = known.try_emplace(path);
  std::error_code unreadable;
  const auto size_of = [&](const fs::path& file) {
    const std::uintmax_t size = fs::file_size(file, unreadable);
    return unreadable ? 0 : static_cast<double>(size);
  };
  if (is_new) {
    total->second = size_of(path);
    std::size_t count = 0;
    for (fs::recursive_directory_iterator entry(path, unreadable), end; entry != end; entry.increment(unreadable)) {
      if (++count <= all_asked)
        total->second += size_of(entry->path());
      else if (count % stride == 0)
        total->second += stride * size_of(entry->path());
    }
  }
  return most > 0 ? std::min(most, total->second) : total->second;
}

double size_on_disk(const Names& paths) {
  double bytes = 0;
  for (const std::string& path : paths) bytes += size_on_disk(path);
  return bytes;
}

}  // namespace breakeven
