#include "datasets/folders.hpp"

#include <fmt/format.h>

#include <array>

#include "datasets/archive.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven::datasets {
namespace {

namespace fs = std::filesystem;

constexpr const char* special_files = "special files, and links to anything but a file";

/// What systems and tools leave in folders, such as .DS_Store and .git.
bool is_hidden(const fs::path& relative) {
  return std::any_of(relative.begin(), relative.end(), [](const fs::path& part) {
    return (part.native().starts_with('.') && part != "..") || part == "__MACOSX";
  });
}

void note_skipped(Names& notes, const fs::path& path, const char* what, std::size_t count) {
  if (count > 0) notes.push_back(fmt::format("{}: skipped {}: {}", path.string(), what, count));
}

}  // namespace

std::map<std::string, std::uintmax_t> list_files(const fs::path& folder, Names& notes) try {
  std::map<std::string, std::uintmax_t> files;
  std::size_t hidden = 0;
  std::size_t special = 0;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
    if (is_hidden(entry->path().filename())) {
      ++hidden;
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      files[entry->path().lexically_relative(folder)] = entry->file_size();
    } else if (entry->is_symlink() || !entry->is_directory()) {
      ++special;
    }
  }
  note_skipped(notes, folder, "hidden files and folders", hidden);
  note_skipped(notes, folder, special_files, special);
  return files;
} catch (const fs::filesystem_error& error) {
  throw InputError(fmt::format("{}: cannot list its files: {}", folder.string(), error.code().message()));
}

std::map<std::string, std::string> unpack_archive(const fs::path& archive, Names& notes) {
  std::map<std::string, std::string> files;
  std::size_t hidden = 0;
  const std::size_t special = for_each_file(archive, [&](const std::string& name, std::string bytes) {
    is_hidden(name) ? void(++hidden) : void(files[name] = std::move(bytes));
  });
  note_skipped(notes, archive, "hidden files", hidden);
  note_skipped(notes, archive, special_files, special);
  return files;
}

std::string unpacked(std::string bytes, const std::string& name) {
  const bool packed = contains(std::array{".gz", ".bz2", ".xz", ".zst"}, fs::path(name).extension());
  return packed ? decompress(std::move(bytes), name) : std::move(bytes);
}

double size_on_disk(const fs::path& path, double most) {
  constexpr std::size_t all_asked = 1000;
  constexpr std::size_t stride = 31;
  static std::map<fs::path, double> known;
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

}  // namespace breakeven::datasets
