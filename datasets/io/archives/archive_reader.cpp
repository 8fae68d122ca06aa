#include "datasets/io/archives/archive_reader.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <clocale>
#include <filesystem>

#include "datasets/io/archives/zip_directory.hpp"
#include "datasets/io/unicode.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven::datasets {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t supply_bytes = std::size_t{128} << 10;

/// libarchive gives names in the thread's locale, and gives none that the C locale cannot hold.
class Utf8Locale {
 public:
  Utf8Locale() : before_(utf8() == nullptr ? nullptr : uselocale(utf8())) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(before_); }

 private:
  static locale_t utf8() {
    static const auto locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale;
  }

  locale_t before_;
};

std::string normal(const fs::path& name) { return name.lexically_normal().generic_string(); }

}  // namespace

ArchiveReader::ArchiveReader(std::string name, Stream tar, std::shared_ptr<const RegularFile> zip)
    : name_(std::move(name)),
      tar_(std::move(tar)),
      zip_(std::move(zip)),
      buffer_(supply_bytes, '\0'),
      handle_(archive_read_new(), archive_read_free) {
  archive_read_set_callback_data(handle_.get(), this);
  archive_read_set_read_callback(handle_.get(), [](archive*, void* self, const void** bytes) -> la_ssize_t {
    auto& reader = *static_cast<ArchiveReader*>(self);
    try {
      const std::string_view supplied = reader.supply();
      *bytes = supplied.data();
      return static_cast<la_ssize_t>(supplied.size());
    } catch (...) {
      reader.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  });
}

ArchiveReader::ArchiveReader(Stream tar) : ArchiveReader("", std::move(tar), nullptr) {
  name_ = tar_->name();
  archive_read_support_format_tar(handle_.get());
  check(archive_read_open1(handle_.get()));
}

ArchiveReader::ArchiveReader(std::shared_ptr<const RegularFile> zip, std::string name, const char* code_page)
    : ArchiveReader(std::move(name), nullptr, std::move(zip)) {
  const Utf8Locale locale;
  // This reader goes by the directory at the zip's end, so a zip that is cut short is refused.
  archive_read_support_format_zip_seekable(handle_.get());
  // A libarchive without iconv, such as conda-forge's, refuses this, and then gives the names as they are stored.
  if (code_page != nullptr) archive_read_set_format_option(handle_.get(), "zip", "hdrcharset", code_page);
  archive_read_set_seek_callback(handle_.get(), [](archive*, void* self, la_int64_t offset, int whence) -> la_int64_t {
    auto& reader = *static_cast<ArchiveReader*>(self);
    const std::uint64_t origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? reader.position_ : reader.zip_->size();
    reader.position_ = std::min(origin + offset, reader.zip_->size());
    return static_cast<la_int64_t>(reader.position_);
  });
  archive_read_set_skip_callback(handle_.get(), [](archive*, void* self, la_int64_t wanted) -> la_int64_t {
    auto& reader = *static_cast<ArchiveReader*>(self);
    const std::uint64_t count = std::min<std::uint64_t>(wanted, reader.zip_->size() - reader.position_);
    reader.position_ += count;
    return static_cast<la_int64_t>(count);
  });
  check(archive_read_open1(handle_.get()));
}

std::string_view ArchiveReader::supply() {
  std::size_t count = 0;
  if (zip_) {
    count = std::min<std::uint64_t>(buffer_.size(), zip_->size() - position_);
    zip_->read_at(position_, std::span(buffer_).first(count));
  } else {
    count = tar_->read(buffer_);
  }
  const std::string_view bytes(buffer_.data(), count);
  if (const std::size_t last = bytes.find_last_not_of('\0'); last != std::string::npos)
    data_end_ = position_ + last + 1;
  position_ += count;
  return bytes;
}

std::optional<Member> ArchiveReader::next() {
  const Utf8Locale locale;
  archive_entry* entry = nullptr;
  do {
    current_.clear();
    const int status = archive_read_next_header(handle_.get(), &entry);
    if (status == ARCHIVE_EOF) {
      tar_ ? check_end_of_tar() : check_end_of_zip();
      return std::nullopt;
    }
    // A name that is not UTF-8 gives a warning, and arrives as it is stored. Any other warning is damage.
    const char* warning = status == ARCHIVE_WARN ? archive_error_string(handle_.get()) : nullptr;
    if (warning == nullptr || std::string_view(warning).find("converted") == std::string::npos) check(status);
    if (archive_entry_pathname(entry) == nullptr) fail("the name of one of its files is damaged");
  } while (archive_entry_filetype(entry) == AE_IFDIR && archive_entry_size(entry) == 0);

  Member member{.name = current_ = normal(archive_entry_pathname(entry)),
                .size = static_cast<std::uint64_t>(archive_entry_size(entry))};
  if (archive_format(handle_.get()) == ARCHIVE_FORMAT_TAR_PAX_INTERCHANGE &&
      first_invalid_utf8(member.name) == std::string::npos)
    member.naming = Member::Naming::utf8;
  if (const char* original = archive_entry_hardlink(entry)) {
    member.kind = Member::Kind::link;
    member.target = normal(original);
  } else if (const char* target = archive_entry_symlink(entry)) {
    member.kind = Member::Kind::link;
    member.target = normal(fs::path(member.name).parent_path() / target);
  } else if (archive_entry_filetype(entry) != AE_IFREG) {
    if (member.size > 0) fail("it is damaged: this has contents, but is marked as no file");
    member.kind = Member::Kind::special;
  }
  return member;
}

std::size_t ArchiveReader::read(std::span<char> bytes) {
  const la_ssize_t count = archive_read_data(handle_.get(), bytes.data(), bytes.size());
  check(count);
  return count;
}

/// libarchive takes both a missing header and one of zeros for the end. A whole tar has two blocks of zeros there,
/// and nothing but zeros after them.
void ArchiveReader::check_end_of_tar() {
  constexpr std::uint64_t end_mark_bytes = 1024;
  const auto end = static_cast<std::uint64_t>(archive_read_header_position(handle_.get()));
  while (data_end_ <= end && !supply().empty()) continue;
  if (data_end_ > end)
    fail(fmt::format("it ends at byte {}, but more follows: it is damaged, or several archives joined", end));
  if (position_ < end + end_mark_bytes) fail("it is cut short");
}

void ArchiveReader::check_end_of_zip() const {
  const std::string damage = damage_of_zip_directory(*zip_, archive_file_count(handle_.get()));
  if (!damage.empty()) fail("it is damaged: " + damage);
}

void ArchiveReader::check(std::int64_t status) const {
  if (failure_) std::rethrow_exception(failure_);
  if (status >= ARCHIVE_OK) return;
  const char* given = archive_error_string(handle_.get());
  const std::string_view cause = given == nullptr ? "" : given;
  if (cause.empty() || cause.starts_with("Unrecognized")) fail("it is damaged or cut short");
  fail(cause.substr(0, cause.find('\n')));
}

void ArchiveReader::fail(std::string_view cause) const {
  throw InputError(fmt::format("{}: cannot unpack{}{}: {}", name_, current_.empty() ? "" : " ", current_, cause));
}

}  // namespace breakeven::datasets
