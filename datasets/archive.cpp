#include "datasets/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>

#include <array>
#include <clocale>
#include <map>
#include <memory>

#include "harness/runtime/error.hpp"
#include "harness/runtime/files.hpp"

namespace breakeven::datasets {
namespace {

namespace fs = std::filesystem;

class ArchiveReader {
 public:
  explicit ArchiveReader(fs::path name) : name_(std::move(name)) {
    archive_read_support_filter_gzip(get());
    archive_read_support_filter_bzip2(get());
    archive_read_support_filter_xz(get());
    archive_read_support_filter_zstd(get());
  }

  archive* get() const { return archive_.get(); }

  template <class Status>
  Status checked(Status status) const {
    if (status >= ARCHIVE_OK || status == ARCHIVE_WARN) return status;
    const char* cause = archive_error_string(get());
    const bool is_cryptic = cause == nullptr || std::string_view(cause).ends_with("No progress is possible");
    throw InputError(name_.string() + ": cannot unpack: " + (is_cryptic ? "it is damaged or cut short" : cause));
  }

  /// Null at the end.
  archive_entry* next_entry() const {
    archive_entry* entry = nullptr;
    return checked(archive_read_next_header(get(), &entry)) == ARCHIVE_EOF ? nullptr : entry;
  }

  void stream_entry(const std::function<void(std::string_view)>& take) const {
    std::array<char, 65536> block{};
    for (la_ssize_t size = 0; (size = checked(archive_read_data(get(), block.data(), block.size()))) > 0;) {
      take({block.data(), static_cast<std::size_t>(size)});
    }
  }

  std::string read_entry() const {
    std::string contents;
    stream_entry([&](std::string_view block) { contents.append(block); });
    return contents;
  }

 private:
  fs::path name_;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(), archive_read_free};
};

/// libarchive gives names in the thread's locale, and gives none that the C locale cannot hold.
class Utf8Names {
 public:
  Utf8Names() : before_(utf8() == nullptr ? nullptr : uselocale(utf8())) {}
  Utf8Names(const Utf8Names&) = delete;
  Utf8Names& operator=(const Utf8Names&) = delete;
  ~Utf8Names() { uselocale(before_); }

 private:
  static locale_t utf8() {
    static const auto locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale;
  }

  locale_t before_;
};

std::size_t read_archive(const fs::path& path, bool follow_links, const FileVisitor& visit) {
  const Utf8Names names;
  const ArchiveReader reader(path);
  archive_read_support_format_tar(reader.get());
  archive_read_support_format_zip(reader.get());
  reader.checked(archive_read_open_filename(reader.get(), path.c_str(), 65536));
  const auto normal = [](const fs::path& name) { return name.lexically_normal().generic_string(); };
  std::multimap<std::string, std::string> links;
  std::size_t special = 0;
  while (archive_entry* entry = reader.next_entry()) {
    const char* name = archive_entry_pathname(entry);
    if (name == nullptr) throw InputError(path.string() + ": cannot decode the name of one of its files");
    if (const char* original = archive_entry_hardlink(entry)) {
      links.emplace(normal(original), normal(name));
    } else if (const char* target = archive_entry_symlink(entry)) {
      links.emplace(normal(fs::path(name).parent_path() / target), normal(name));
    } else if (archive_entry_filetype(entry) == AE_IFREG) {
      visit(normal(name), reader.read_entry());
    } else if (archive_entry_filetype(entry) != AE_IFDIR) {
      ++special;
    }
  }
  if (links.empty() || !follow_links) return special;
  // What a link names may have passed already, so that takes a second reading.
  read_archive(path, false, [&](const std::string& name, const std::string& contents) {
    for (auto [link, end] = links.equal_range(name); link != end; ++link) visit(link->second, contents);
    links.erase(name);
  });
  return special + links.size();
}

}  // namespace

std::string read_decompressed(const fs::path& path) { return decompress(read_file(path), path); }

std::string decompress(std::string contents, const fs::path& name) {
  const ArchiveReader reader(name);
  archive_read_support_format_raw(reader.get());
  archive_read_support_format_empty(reader.get());
  reader.checked(archive_read_open_memory(reader.get(), contents.data(), contents.size()));
  if (archive_filter_code(reader.get(), 0) == ARCHIVE_FILTER_NONE) return contents;
  return reader.next_entry() == nullptr ? "" : reader.read_entry();
}

void stream_decompressed(const fs::path& path, const std::function<void(std::string_view)>& take) {
  stream_decompressed(open_file(path, O_RDONLY).get(), path, take);
}

void stream_decompressed(int descriptor, const fs::path& name, const std::function<void(std::string_view)>& take) {
  const ArchiveReader reader(name);
  archive_read_support_format_raw(reader.get());
  archive_read_support_format_empty(reader.get());
  reader.checked(archive_read_open_fd(reader.get(), descriptor, 65536));
  if (reader.next_entry() != nullptr) reader.stream_entry(take);
}

bool is_archive(const fs::path& path) {
  if (!fs::is_regular_file(path) || fs::file_size(path) == 0) return false;
  const ArchiveReader reader(path);
  archive_read_support_format_tar(reader.get());
  archive_read_support_format_zip(reader.get());
  return archive_read_open_filename(reader.get(), path.c_str(), 65536) == ARCHIVE_OK;
}

std::size_t for_each_file(const fs::path& folder_or_archive, const FileVisitor& visit) {
  if (!fs::is_directory(folder_or_archive)) return read_archive(folder_or_archive, true, visit);
  std::size_t special = 0;
  for (const auto& entry : fs::recursive_directory_iterator(folder_or_archive)) {
    if (entry.is_regular_file()) {
      visit(entry.path().lexically_relative(folder_or_archive).generic_string(), read_file(entry.path()));
    } else if (entry.is_symlink() || !entry.is_directory()) {
      ++special;
    }
  }
  return special;
}

}  // namespace breakeven::datasets
