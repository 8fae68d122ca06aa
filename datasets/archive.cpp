#include "datasets/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <array>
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
    throw InputError(name_.string() + ": cannot unpack: " + (cause == nullptr ? "it is damaged or cut short" : cause));
  }

  /// Null at the end.
  archive_entry* next_entry() const {
    archive_entry* entry = nullptr;
    return checked(archive_read_next_header(get(), &entry)) == ARCHIVE_EOF ? nullptr : entry;
  }

  std::string read_entry() const {
    std::string contents;
    std::array<char, 65536> block{};
    for (la_ssize_t size = 0; (size = checked(archive_read_data(get(), block.data(), block.size()))) > 0;) {
      contents.append(block.data(), static_cast<std::size_t>(size));
    }
    return contents;
  }

 private:
  fs::path name_;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(), archive_read_free};
};

}  // namespace

std::string read_decompressed(const fs::path& path) {
  std::string contents = read_file(path);
  const ArchiveReader reader(path);
  archive_read_support_format_raw(reader.get());
  archive_read_support_format_empty(reader.get());
  reader.checked(archive_read_open_memory(reader.get(), contents.data(), contents.size()));
  if (archive_filter_code(reader.get(), 0) == ARCHIVE_FILTER_NONE) return contents;
  return reader.next_entry() == nullptr ? "" : reader.read_entry();
}

void for_each_file(const fs::path& folder_or_archive,
                   const std::function<void(const std::string&, std::string)>& visit) {
  if (fs::is_directory(folder_or_archive)) {
    for (const auto& entry : fs::recursive_directory_iterator(folder_or_archive)) {
      if (!entry.is_regular_file()) continue;
      visit(entry.path().lexically_relative(folder_or_archive).generic_string(), read_file(entry.path()));
    }
    return;
  }
  const ArchiveReader reader(folder_or_archive);
  archive_read_support_format_tar(reader.get());
  archive_read_support_format_zip(reader.get());
  reader.checked(archive_read_open_filename(reader.get(), folder_or_archive.c_str(), 65536));
  while (archive_entry* entry = reader.next_entry()) {
    const char* name = archive_entry_pathname(entry);
    if (archive_entry_filetype(entry) != AE_IFREG || name == nullptr) continue;
    visit(fs::path(name).lexically_normal().generic_string(), reader.read_entry());
  }
}

}  // namespace breakeven::datasets
