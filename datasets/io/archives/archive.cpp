#include "datasets/io/archives/archive.hpp"

#include <charconv>
#include <numeric>

#include "datasets/io/archives/archive_reader.hpp"
#include "datasets/io/unicode.hpp"

namespace breakeven::datasets {
namespace {

using namespace std::string_view_literals;

/// The member at which a reader stands.
class MemberStream final : public ByteStream {
 public:
  MemberStream(std::shared_ptr<ArchiveReader> reader, std::string name, std::function<void()> at_end = {})
      : ByteStream(std::move(name)), reader_(std::move(reader)), at_end_(std::move(at_end)) {}

 private:
  std::size_t produce(std::span<char> bytes) override {
    const std::size_t count = reader_->read(bytes);
    if (count == 0 && at_end_) at_end_();
    return count;
  }

  std::shared_ptr<ArchiveReader> reader_;
  std::function<void()> at_end_;
};

/// The oldest tars have no mark, and are known by the header's checksum alone.
bool is_tar_header(std::string_view header) {
  constexpr std::size_t checksum_at = 148;
  constexpr std::size_t checksum_size = 8;
  constexpr std::size_t mark_at = 257;
  if (header.substr(mark_at).starts_with("ustar\0"sv) || header.substr(mark_at).starts_with("ustar  \0"sv)) return true;
  std::string_view digits = header.substr(checksum_at, checksum_size);
  const auto sum = [](std::string_view bytes) {
    return std::accumulate(bytes.begin(), bytes.end(), 0U, [](unsigned all, unsigned char byte) { return all + byte; });
  };
  const unsigned expected = sum(header) - sum(digits) + checksum_size * ' ';
  digits.remove_prefix(std::min(digits.find_first_not_of(' '), digits.size()));
  unsigned found = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), found, 8);
  return found == expected && header.find('\0') != std::string::npos;
}

std::shared_ptr<const RegularFile> as_file(ByteStream& bytes) {
  if (auto file = bytes.file()) return file;
  const auto copy = RegularFile::temporary();
  bytes.drain([&](std::string_view part) { copy->append(part); });
  return copy;
}

std::vector<Member> unpack(const std::shared_ptr<ArchiveReader>& reader) {
  const auto spool = RegularFile::temporary();
  std::vector<Member> members;
  while (auto member = reader->next()) {
    const std::uint64_t first = spool->size();
    if (member->kind == Member::Kind::file)
      MemberStream(reader, "").drain([&](std::string_view bytes) { spool->append(bytes); });
    member->size = spool->size() - first;
    member->open = [spool, first, size = member->size](std::string name) {
      return range_of(spool, first, size, std::move(name));
    };
    members.push_back(std::move(*member));
  }
  return members;
}

std::vector<Member> headers_of(ArchiveReader&& reader) {
  std::vector<Member> members;
  while (auto member = reader.next()) members.push_back(std::move(*member));
  return members;
}

std::vector<Member> list_zip(const std::shared_ptr<const RegularFile>& zip, const std::string& name) {
  // libarchive reaches a member only by way of all the headers before it, which is quick only while they are few.
  constexpr std::size_t most_read_in_place = 64;
  // It does not tell which names are marked as UTF-8 either. They are those that no code page changes.
  const std::vector<Member> converted = headers_of({zip, name, "ISO-8859-1"});
  const bool is_read_in_place = converted.size() <= most_read_in_place;
  std::vector<Member> members =
      is_read_in_place ? headers_of({zip, name}) : unpack(std::make_shared<ArchiveReader>(zip, name));
  for (std::size_t i = 0; i < members.size(); ++i) {
    const bool is_utf8 =
        members[i].name == converted.at(i).name && first_invalid_utf8(members[i].name) == std::string::npos;
    members[i].naming = is_utf8 ? Member::Naming::utf8 : Member::Naming::code_page;
    if (!is_read_in_place) continue;
    members[i].open = [zip, name, i](std::string member_name) -> Stream {
      auto reader = std::make_shared<ArchiveReader>(zip, name);
      for (std::size_t passed = 0; passed <= i; ++passed) reader->next();
      return std::make_unique<MemberStream>(std::move(reader), std::move(member_name));
    };
  }
  return members;
}

}  // namespace

ArchiveKind archive_kind(ByteStream& bytes) {
  constexpr std::size_t tar_header_bytes = 512;
  const std::string_view head = bytes.peek_line(tar_header_bytes);
  if (head.starts_with("PK\3\4") || head.starts_with("PK\5\6")) return ArchiveKind::zip;
  const bool is_tar = head.size() >= tar_header_bytes && is_tar_header(head.substr(0, tar_header_bytes));
  return is_tar ? ArchiveKind::tar : ArchiveKind::none;
}

std::vector<Member> list_archive(Stream archive, ArchiveKind kind) {
  if (kind == ArchiveKind::zip) return list_zip(as_file(*archive), archive->name());
  return unpack(std::make_shared<ArchiveReader>(std::move(archive)));
}

Stream open_only_file_of_tar(Stream tar, std::function<bool(const std::string&)> is_wanted,
                             std::function<void(const std::vector<std::string>&)> refuse) {
  const auto reader = std::make_shared<ArchiveReader>(std::move(tar));
  const auto next_wanted = [reader, is_wanted = std::move(is_wanted)] {
    auto member = reader->next();
    while (member && (member->kind != Member::Kind::file || !is_wanted(member->name))) member = reader->next();
    return member;
  };
  const auto first = next_wanted();
  if (!first) refuse({});
  const auto require_no_other = [next_wanted, name = first->name, refuse = std::move(refuse)] {
    if (const auto second = next_wanted()) refuse({name, second->name});
  };
  return std::make_unique<MemberStream>(reader, reader->name() + "/" + first->name, require_no_other);
}

}  // namespace breakeven::datasets
