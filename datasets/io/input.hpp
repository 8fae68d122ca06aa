#pragma once

#include <vector>

#include "datasets/io/text_reader.hpp"

/// Where all of a user's input comes from. A path names a file, a folder, a tar or zip archive, or as "-" standard
/// input. Any file may be compressed. Hidden and special files are left out, with a note.
namespace breakeven::datasets {

/// One of the files that a path stands for.
struct InputFile {
  /// Its relative path in its folder or archive, as UTF-8. Empty if the path names this very file.
  std::string member;
  /// The bytes that it takes before it is decompressed, or zero if that is not known.
  std::uint64_t size;
  /// Opens it, decompressed. Call it once, from any thread.
  std::function<Stream()> open;
  /// If it stands for some of a file's lines: the first of them. The stream then ends after the last.
  std::optional<LinePlace> start;
};

/// A file or a pipe as it is. It must not be the file that this command's output is redirected to.
Stream open_unless_output(const std::string& path, const OnIdle& on_idle = {});

/// The files in the order of their names' bytes. `encoding` is for names that are not UTF-8. Two members of one name
/// are an error.
std::vector<InputFile> list_input(const std::string& path, const Encoding& encoding, Names& notes,
                                  const OnIdle& on_idle = {});

/// Whether the path names a regular file that is neither compressed nor an archive.
bool is_plain_file(const std::string& path);

/// For a reader of one file: a folder or an archive must hold exactly one.
Stream open_input(const std::string& path, const Encoding& encoding, Names& notes);

/// The same, as text.
TextReader open_text(const std::string& path, const Encoding& encoding, Names& notes);

/// The same for binary data, which may start with any bytes: only an extension makes it compressed or an archive.
Stream open_binary_input(const std::string& path, Names& notes);

/// Throws for the first path that cannot be read, so that a mistyped name does not wait for the files before it.
void require_readable(const Names& paths);

/// Visits every regular file of a folder or an archive, hidden ones too, with its relative name and its bytes as they
/// are stored.
void for_each_file(const std::string& folder_or_archive,
                   const std::function<void(const std::string& name, std::string contents)>& visit);

}  // namespace breakeven::datasets
