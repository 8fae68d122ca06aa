#include "datasets/io/input.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "datasets/io/archives/members.hpp"
#include "datasets/io/decompress.hpp"
#include "harness/os/files.hpp"
#include "harness/os/overwriting.hpp"

namespace breakeven::datasets {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

/// A format that users have their data in and that is not read. Its name says more than "a zero byte" would.
struct ForeignFormat {
  const char* name;
  Names extensions;
  std::vector<std::string_view> marks;
  const char* way_on;
};

void refuse_foreign_format(ByteStream& bytes) {
  constexpr const char* export_it = "export the column as CSV or JSON Lines";
  constexpr const char* unpack_it = "unpack it first";
  static const std::vector<ForeignFormat> formats{
      {"a Parquet file", {".parquet"}, {"PAR1\x15", "PARE\x15"}, export_it},
      {"an Arrow file", {".arrow", ".arrows", ".feather"}, {"ARROW1\0\0"sv, "FEA1\0"sv, "\xff\xff\xff\xff"}, export_it},
      {"a spreadsheet", {".xlsx", ".xlsm", ".ods"}, {}, "save it as CSV"},
      {"an office document", {".docx", ".pptx", ".odt"}, {"\xd0\xcf\x11\xe0"}, "save it as text or CSV"},
      {"a PDF file", {}, {"%PDF-1.", "%PDF-2."}, "extract its text first"},
      {"a part of a split zip", {}, {"PK\7\x08"}, "join its parts with 'zip -s 0' first"},
      {"a 7z archive", {}, {"7z\xbc\xaf"}, unpack_it},
      {"a RAR archive", {}, {"Rar!\x1a"}, unpack_it},
      {"an LZ4 file", {}, {"\x04\x22\x4d\x18"}, unpack_it}};
  const std::string extension = format_extension(bytes.name());
  const std::string_view head = bytes.peek_line(8);
  for (const ForeignFormat& format : formats) {
    if (contains(format.extensions, extension) ||
        std::ranges::any_of(format.marks, [&](std::string_view mark) { return head.starts_with(mark); }))
      throw InputError(fmt::format("{}: this is {}, which is not read; {}", bytes.name(), format.name, format.way_on));
  }
}

Stream unwrapped(Stream bytes) {
  bytes = decompressed(std::move(bytes));
  refuse_foreign_format(*bytes);
  return bytes;
}

Stream unwrapped_member(Stream bytes) {
  bytes = unwrapped(std::move(bytes));
  if (archive_kind(*bytes) != ArchiveKind::none)
    throw InputError(bytes->name() + ": an archive within a folder or an archive is not read; give it by its own name");
  return bytes;
}

/// What a path holds: a folder, an archive or one file.
struct Opened {
  std::string name;
  /// Null for a folder.
  Stream bytes;
  ArchiveKind archive = ArchiveKind::none;

  bool is_one_file() const { return bytes && archive == ArchiveKind::none; }

  std::vector<Member> list(Hidden hidden) {
    return bytes ? list_archive(std::move(bytes), archive) : list_folder(name, hidden);
  }
};

std::string path_of(const std::string& container, const Member& member) { return fs::path(container) / member.name; }

/// After `segment corpus > corpus/words.txt`, the output is one of the folder's files, and is left out.
std::vector<Member> files_to_read(Opened& opened, const Encoding& encoding, Names& notes) {
  const bool is_folder = !opened.bytes;
  std::vector<Member> members = opened.list(Hidden::left_out);
  const auto is_output = [&](const Member& member) {
    if (!is_folder || !is_own_output(path_of(opened.name, member))) return false;
    notes.push_back(path_of(opened.name, member) + ": skipped, as this command's own output goes there");
    return true;
  };
  std::erase_if(members, is_output);
  return files_among(std::move(members), opened.name, encoding, notes);
}

Opened open_path(const std::string& path, const OnIdle& on_idle = {}) {
  if (std::error_code unreadable; path != "-" && fs::is_directory(path, unreadable)) return {path};
  Stream bytes = unwrapped(open_unless_output(path, on_idle));
  const ArchiveKind kind = archive_kind(*bytes);
  return {bytes->name(), std::move(bytes), kind};
}

[[noreturn]] void refuse_as_one_file(const std::string& container, const Names& files) {
  if (files.empty()) throw InputError(container + ": it holds no files");
  throw InputError(fmt::format("{}: it holds several files, such as {} and {}, where one is needed; name that one",
                               container, files[0], files[1]));
}

/// As it is stored.
Stream only_member(Opened opened, const Encoding& encoding, Names& notes) {
  if (opened.archive == ArchiveKind::tar) {
    return open_only_file_of_tar(std::move(opened.bytes), std::not_fn(is_hidden),
                                 [name = opened.name](const Names& files) { refuse_as_one_file(name, files); });
  }
  const std::vector<Member> files = files_to_read(opened, encoding, notes);
  if (files.empty()) refuse_as_one_file(opened.name, {});
  if (files.size() > 1) refuse_as_one_file(opened.name, {files[0].name, files[1].name});
  return files[0].open(path_of(opened.name, files[0]));
}

}  // namespace

Stream open_unless_output(const std::string& path, const OnIdle& on_idle) {
  Stream bytes = open_bytes(path, on_idle);
  if (is_own_output(path == "-" ? "/dev/stdin" : path))
    throw InputError(bytes->name() + ": it is both an input and this command's output; redirect to another file");
  return bytes;
}

std::vector<InputFile> list_input(const std::string& path, const Encoding& encoding, Names& notes,
                                  const OnIdle& on_idle) {
  Opened opened = open_path(path, on_idle);
  if (opened.is_one_file()) {
    const auto bytes = std::make_shared<Stream>(std::move(opened.bytes));
    return {{"", 0, [bytes] { return std::move(*bytes); }}};
  }
  std::vector<InputFile> files;
  for (Member& member : files_to_read(opened, encoding, notes)) {
    const auto open = [open = std::move(member.open), name = path_of(opened.name, member)] {
      return unwrapped_member(open(name));
    };
    files.push_back({std::move(member.name), member.size, open});
  }
  if (files.empty()) notes.push_back(opened.name + ": it holds no files");
  return files;
}

bool is_plain_file(const std::string& path) {
  if (std::error_code absent; !fs::is_regular_file(path, absent)) return false;
  const Opened opened = open_path(path);
  return opened.is_one_file() && opened.bytes->file();
}

Stream open_input(const std::string& path, const Encoding& encoding, Names& notes) {
  Opened opened = open_path(path);
  if (opened.is_one_file()) return std::move(opened.bytes);
  return unwrapped_member(only_member(std::move(opened), encoding, notes));
}

TextReader open_text(const std::string& path, const Encoding& encoding, Names& notes) {
  return {open_input(path, encoding, notes), encoding, notes};
}

Stream open_binary_input(const std::string& path, Names& notes) {
  Stream bytes = open_unless_output(path);
  const std::string extension = format_extension(path);
  if (has_compressed_extension(path) || extension == ".tgz") bytes = decompressed_once(std::move(bytes));
  if (!contains(std::array{".tar", ".tgz", ".zip"}, extension)) return bytes;
  return only_member({path, std::move(bytes), extension == ".zip" ? ArchiveKind::zip : ArchiveKind::tar}, {}, notes);
}

void require_readable(const Names& paths) {
  for (const std::string& path : paths) {
    if (path != "-" && access(path.c_str(), R_OK) != 0) throw_file_error(path, "open");
  }
}

void for_each_file(const std::string& folder_or_archive,
                   const std::function<void(const std::string&, std::string)>& visit) {
  Opened opened = open_path(folder_or_archive);
  if (opened.is_one_file()) throw InputError(opened.name + ": cannot unpack: it is no tar or zip archive");
  std::vector<Member> members = opened.list(Hidden::listed);
  follow_links(members);
  for (const Member& member : members) {
    if (member.kind == Member::Kind::file) visit(member.name, member.open(path_of(opened.name, member))->read_all());
  }
}

}  // namespace breakeven::datasets
