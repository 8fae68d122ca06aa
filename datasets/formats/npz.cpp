#include "datasets/formats/npz.hpp"

#include <fmt/format.h>
#include <isa-l/crc.h>

#include "harness/runtime/host/background.hpp"

// libarchive writes zip files too, but it sums their CRCs several times more slowly than a file is written.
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

/// A record of a zip file, whose numbers are little-endian. APPNOTE.TXT, section 4.3, has the layouts.
class ZipRecord {
 public:
  ZipRecord& u16(std::uint64_t number) { return put(number, 2); }
  ZipRecord& u32(std::uint64_t number) { return put(number, 4); }
  ZipRecord& u64(std::uint64_t number) { return put(number, 8); }
  ZipRecord& text(std::string_view more) {
    bytes += more;
    return *this;
  }

  std::string bytes;

 private:
  ZipRecord& put(std::uint64_t number, int size) {
    for (int i = 0; i < size; ++i) bytes += static_cast<char>(number >> 8 * i);
    return *this;
  }
};

constexpr int zip64_version = 45;
constexpr int zip64_field = 1;
/// In place of a size or an offset, it says that the Zip64 field has the number.
constexpr std::uint32_t see_zip64 = 0xffffffff;

/// What a member's own header and its entry in the directory have in common, from the version to the name's length.
std::string common_fields(const std::string& name, std::uint32_t crc) {
  constexpr int crc_follows_data = 8;
  constexpr int first_of_1980 = 0x21;
  ZipRecord fields;
  fields.u16(zip64_version).u16(crc_follows_data).u16(0).u16(0).u16(first_of_1980);  // stored, at midnight
  return fields.u32(crc).u32(see_zip64).u32(see_zip64).u16(name.size()).bytes;
}

std::uint32_t add_to_crc(std::uint32_t crc, std::span<const std::byte> bytes) {
  return crc32_gzip_refl(crc, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

}  // namespace

void write_npz(AtomicFile& file, const std::vector<NumpyArray>& arrays, int threads) {
  std::uint64_t written = 0;
  const auto write = [&](std::span<const std::byte> bytes) {
    file.write(bytes);
    written += bytes.size();
  };
  ZipRecord directory;
  std::uint32_t crc = 0;
  std::string header;
  Background summer(threads);
  for (const NumpyArray& array : arrays) {
    const std::string name = array.name + ".npy";
    header = header_of(array);
    const std::uint64_t start = written;
    const std::uint64_t size = header.size() + array.bytes.size();
    summer.start([&] { crc = add_to_crc(add_to_crc(0, bytes_of(header)), array.bytes); });
    ZipRecord local;
    local.text("PK\3\4").text(common_fields(name, 0)).u16(20).text(name).u16(zip64_field).u16(16).u64(size).u64(size);
    write(bytes_of(local.text(header).bytes));
    write(array.bytes);
    summer.wait();
    write(bytes_of(ZipRecord().text("PK\7\x08").u32(crc).u64(size).u64(size).bytes));
    // The zeros are the comment's length, the disk and two sets of attributes.
    directory.text("PK\1\2").u16(zip64_version).text(common_fields(name, crc)).u16(28).u16(0).u16(0).u16(0).u32(0);
    directory.u32(see_zip64).text(name).u16(zip64_field).u16(24).u64(size).u64(size).u64(start);
  }
  const std::uint64_t directory_size = directory.bytes.size();
  directory.text("PK\6\6").u64(44).u16(zip64_version).u16(zip64_version).u32(0).u32(0);
  directory.u64(arrays.size()).u64(arrays.size()).u64(directory_size).u64(written);
  directory.text("PK\6\7").u32(0).u64(written + directory_size).u32(1);
  directory.text("PK\5\6").u16(0).u16(0).u16(arrays.size()).u16(arrays.size()).u32(directory_size);
  write(bytes_of(directory.u32(std::min<std::uint64_t>(written, see_zip64)).u16(0).bytes));
}

}  // namespace breakeven::datasets
