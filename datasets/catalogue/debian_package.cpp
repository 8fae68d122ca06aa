#include "datasets/catalogue/debian_package.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "harness/os/files.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven::datasets {

std::string data_of_debian_package(const std::filesystem::path& package) {
  const std::string bytes = read_file(package);
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(), archive_read_free);
  archive_read_support_format_ar(reader.get());
  const bool is_open = archive_read_open_memory(reader.get(), bytes.data(), bytes.size()) == ARCHIVE_OK;
  for (archive_entry* entry = nullptr; is_open && archive_read_next_header(reader.get(), &entry) == ARCHIVE_OK;) {
    const char* const name = archive_entry_pathname(entry);
    if (name == nullptr || !std::string_view(name).starts_with("data.tar")) continue;
    std::string data(bytes.size(), '\0');
    const la_ssize_t size = archive_read_data(reader.get(), data.data(), data.size());
    if (size != archive_entry_size(entry)) break;
    data.resize(size);
    return data;
  }
  throw InputError("the download is no whole Debian package");
}

}  // namespace breakeven::datasets
