#pragma once

#include <vector>

#include "datasets/io/byte_stream.hpp"

/// Tar and zip archives. A wrong CRC or size, a damaged header and a missing end are errors.
namespace breakeven::datasets {

/// An entry of a folder or an archive, other than a folder.
struct Member {
  enum class Kind { file, link, special };
  /// What is known of the encoding of its name.
  enum class Naming {
    utf8,        ///< the archive says so
    unix_bytes,  ///< a file system's bytes, which are in UTF-8 on nearly every system
    code_page    ///< a zip's name that is not marked as UTF-8
  };

  /// Its relative path, as it is stored.
  std::string name;
  Naming naming = Naming::unix_bytes;
  Kind kind = Kind::file;
  /// Of a link: the name of the member that it stands for.
  std::string target;
  std::uint64_t size = 0;
  /// Of a file: opens its bytes, from any thread. The argument is what messages call it.
  std::function<Stream(std::string)> open;
};

enum class ArchiveKind { none, tar, zip };

/// By the stream's first bytes, which stay unread.
ArchiveKind archive_kind(ByteStream& bytes);

/// The members in the archive's own order. They can be opened in any other, and so most archives are first unpacked
/// into one temporary file. A zip of few members is read where it is.
std::vector<Member> list_archive(Stream archive, ArchiveKind kind);

/// Streams the one file of a tar for which `is_wanted` holds, with no temporary file. `refuse` must throw. It is
/// called with no names if there is no such file, and with two, after the first has been read, if there are more.
Stream open_only_file_of_tar(Stream tar, std::function<bool(const std::string& name)> is_wanted,
                             std::function<void(const std::vector<std::string>& names)> refuse);

}  // namespace breakeven::datasets
