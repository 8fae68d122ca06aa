#include "datasets/io/archives/zip_directory.hpp"

#include <fmt/format.h>

#include <algorithm>

// The offsets are those of PKWARE's APPNOTE.TXT, section 4.3.
namespace breakeven::datasets {
namespace {

/// Fewer bytes at the file's end.
std::string bytes_at(const RegularFile& zip, std::uint64_t offset, std::uint64_t count) {
  offset = std::min(offset, zip.size());
  std::string bytes(std::min(count, zip.size() - offset), '\0');
  zip.read_at(offset, bytes);
  return bytes;
}

/// Little-endian. Bytes beyond the record count as zero.
std::uint64_t number_at(std::string_view record, std::size_t offset, std::size_t size) {
  std::uint64_t number = 0;
  for (std::size_t i = std::min(offset + size, record.size()); i-- > offset;) number = number << 8 | (record[i] & 0xff);
  return number;
}

struct DirectoryPlace {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  /// Its lowest 16 bits: older writers let the count wrap around.
  std::uint16_t entries = 0;
};

DirectoryPlace find_directory(const RegularFile& zip) {
  constexpr std::size_t end_bytes = 22;
  constexpr std::size_t locator_bytes = 20;
  constexpr std::size_t end64_bytes = 56;
  constexpr std::size_t tail_bytes = locator_bytes + end_bytes + 0xffff;  // with the longest comment
  const std::string tail = bytes_at(zip, zip.size() - std::min<std::uint64_t>(zip.size(), tail_bytes), tail_bytes);
  const std::size_t end = tail.rfind("PK\5\6", tail.size() - std::min(tail.size(), end_bytes));
  if (end == std::string::npos) return {};
  if (end < locator_bytes || tail.compare(end - locator_bytes, 4, "PK\6\7") != 0)
    return {number_at(tail, end + 16, 4), number_at(tail, end + 12, 4),
            static_cast<std::uint16_t>(number_at(tail, end + 10, 2))};
  const std::string end64 = bytes_at(zip, number_at(tail, end - locator_bytes + 8, 8), end64_bytes);
  return {number_at(end64, 48, 8), number_at(end64, 40, 8), static_cast<std::uint16_t>(number_at(end64, 32, 8))};
}

}  // namespace

std::string damage_of_zip_directory(const RegularFile& zip, std::size_t entries) {
  constexpr std::size_t entry_bytes = 46;
  constexpr std::size_t local_header_bytes = 30;
  constexpr std::uint64_t beyond_four_gibibytes = 0xffffffff;
  const DirectoryPlace place = find_directory(zip);
  if (place.entries != static_cast<std::uint16_t>(entries) && place.entries != 0xffff)
    return fmt::format("it should have {} entries, and has {}", place.entries, entries);
  const std::string directory = bytes_at(zip, place.offset, place.size);
  std::size_t listed = 0;
  for (std::string_view rest = directory; rest.size() >= entry_bytes && rest.starts_with("PK\1\2"); ++listed) {
    const std::string_view name = rest.substr(entry_bytes, number_at(rest, 28, 2));
    const std::uint64_t header = number_at(rest, 42, 4);
    if (header != beyond_four_gibibytes && bytes_at(zip, header + local_header_bytes, name.size()) != name)
      return fmt::format("its directory and the header at byte {} differ in a file's name", header);
    const std::size_t extra_and_comment = number_at(rest, 30, 2) + number_at(rest, 32, 2);
    rest.remove_prefix(std::min(rest.size(), entry_bytes + name.size() + extra_and_comment));
  }
  return listed == entries ? "" : fmt::format("its directory lists {} entries, and it has {}", listed, entries);
}

}  // namespace breakeven::datasets
