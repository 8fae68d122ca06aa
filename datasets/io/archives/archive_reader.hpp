#pragma once

#include <exception>
#include <optional>

#include "datasets/io/archives/archive.hpp"

struct archive;

namespace breakeven::datasets {

/// Walks through an archive with libarchive, and adds the checks that it leaves out.
class ArchiveReader {
 public:
  explicit ArchiveReader(Stream tar);
  /// `code_page`, if given, converts the names that are not marked as UTF-8.
  ArchiveReader(std::shared_ptr<const RegularFile> zip, std::string name, const char* code_page = nullptr);
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;

  const std::string& name() const { return name_; }

  /// Moves to the next member, and describes it without `open`. Nothing at the end.
  std::optional<Member> next();

  /// Reads the current member. Its checksum is checked before zero is returned.
  std::size_t read(std::span<char> bytes);

 private:
  ArchiveReader(std::string name, Stream tar, std::shared_ptr<const RegularFile> zip);

  /// The archive's next bytes, for libarchive.
  std::string_view supply();
  void check(std::int64_t status) const;
  void check_end_of_tar();
  void check_end_of_zip() const;
  [[noreturn]] void fail(std::string_view cause) const;

  std::string name_;
  Stream tar_;
  std::shared_ptr<const RegularFile> zip_;
  std::string buffer_;
  /// Where `supply` goes on, and where the last byte of a tar that is not zero ends.
  std::uint64_t position_ = 0;
  std::uint64_t data_end_ = 0;
  /// The name of the member that is being read.
  std::string current_;
  /// An exception must not pass through libarchive, so it waits here.
  std::exception_ptr failure_;
  std::unique_ptr<archive, int (*)(archive*)> handle_;
};

}  // namespace breakeven::datasets
