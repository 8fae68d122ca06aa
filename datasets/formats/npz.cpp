#include "datasets/formats/npz.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <exception>
#include <memory>

namespace breakeven::datasets {
namespace {

/// Version 1.0 of the .npy format, padded so that the data is aligned to 64 bytes.
std::string header_of(const NumpyArray& array) {
  using namespace std::string_literals;
  const std::string magic = "\x93NUMPY\x01\x00"s;
  std::string fields = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}}}", array.type, array.shape);
  fields.append(63 - (magic.size() + 2 + fields.size()) % 64, ' ').push_back('\n');
  return magic + static_cast<char>(fields.size() % 256) + static_cast<char>(fields.size() / 256) + fields;
}

/// An exception must not pass through libarchive.
struct Sink {
  AtomicFile& file;
  std::exception_ptr failure;

  static la_ssize_t write(archive* /*zip*/, void* self, const void* data, std::size_t size) try {
    static_cast<Sink*>(self)->file.write({static_cast<const std::byte*>(data), size});
    return static_cast<la_ssize_t>(size);
  } catch (...) {
    static_cast<Sink*>(self)->failure = std::current_exception();
    return ARCHIVE_FATAL;
  }
};

}  // namespace

void write_npz(AtomicFile& file, const std::vector<NumpyArray>& arrays) {
  Sink sink{file};
  const std::unique_ptr<archive, decltype(&archive_write_free)> zip(archive_write_new(), archive_write_free);
  const auto checked = [&](la_ssize_t status) {
    if (sink.failure) std::rethrow_exception(sink.failure);
    if (status < ARCHIVE_OK) throw std::runtime_error(fmt::format("libarchive failed to write a zip file: {}", status));
    return static_cast<std::size_t>(status);
  };
  checked(archive_write_set_format_zip(zip.get()));
  checked(archive_write_zip_set_compression_store(zip.get()));
  checked(archive_write_set_bytes_per_block(zip.get(), 0));
  checked(archive_write_open(zip.get(), &sink, nullptr, Sink::write, nullptr));
  for (const NumpyArray& array : arrays) {
    const std::string header = header_of(array);
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), (array.name + ".npy").c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(header.size() + array.bytes.size()));
    checked(archive_write_header(zip.get(), entry.get()));
    for (std::span<const std::byte> rest : {bytes_of(header), array.bytes}) {
      while (!rest.empty()) {
        rest = rest.subspan(
            checked(archive_write_data(zip.get(), rest.data(), std::min<std::size_t>(rest.size(), 1 << 24))));
      }
    }
  }
  checked(archive_write_close(zip.get()));
}

}  // namespace breakeven::datasets
