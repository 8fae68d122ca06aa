#pragma once

#include <unordered_set>

#include "datasets/formats/batches.hpp"
#include "datasets/formats/id_columns.hpp"
#include "datasets/formats/wiki/articles.hpp"
#include "datasets/io/input.hpp"

namespace breakeven::datasets {

/// With neither `lines` nor a column, each file is a document, or each article of a MediaWiki export.
struct DocumentFormat {
  bool lines = false;
  ColumnFormat table;
  Encoding encoding;
  /// The number of a file's first line or row, if the user gave one. It is 1 otherwise.
  std::optional<std::size_t> first_id;
  /// Whether to take a corpus in a script without spaces that has not been cut into words.
  bool allows_uncut = false;
  /// Files that are not split are one running text, which a batch may leave at any line. Each ends with a line feed.
  bool is_running_text = false;

  bool splits_files() const { return lines || !table.column.empty(); }
  /// Whether documents go by numbers that the user has not chosen.
  bool numbers_by_default() const { return splits_files() && table.id_column.empty() && !first_id; }
};

/// The names of a corpus's documents. A file is named by its relative path, and a line or a row by its id or else its
/// number. Where there are several files, a path or a number starts with its file's name.
struct DocumentNames {
  /// Each name is a line. Line breaks within it are escaped.
  HostArray<char> lines;
  std::size_t count = 0;
  /// If it is given, it learns which columns could have named documents that are numbered by default.
  IdColumns* id_columns = nullptr;
  /// If it is given, it learns the articles' links, and every file must be a MediaWiki export.
  WikiLinks* wiki_links = nullptr;

  std::string_view view() const { return {lines.data(), lines.size()}; }
  Names list() const;
};

/// The files of one of a corpus's paths. Each one's `member` is what the names of its documents start with.
std::vector<InputFile> list_documents(const std::string& path, bool is_alone, const DocumentFormat& format,
                                      Names& notes, const OnIdle& on_idle = {});

/// Lists some files once they are due, and adds to the notes.
using FileList = std::function<std::vector<InputFile>(Names& notes)>;

/// Reads the documents of folders, archives and files into batches, in order and as UTF-8, on several threads.
class DocumentReader {
 public:
  /// `names` may be null. A document's name is there before its batch is handed over.
  DocumentReader(DocumentFormat format, int threads, Batches& batches, DocumentNames* names = nullptr);

  /// These return once the worker has taken every document. They throw an InputError once it has taken those before the
  /// fault. If running text comes from a pipe, its lines are handed over whenever the pipe is idle.
  void read(const Names& paths);
  void read(const InputFile& file);
  void read(const std::vector<FileList>& lists);

  const DocumentFormat& format() const { return format_; }

  /// What the user should be told.
  Names notes;
  /// As a ColumnReader's.
  std::vector<MissingField> parts_to_judge;

 private:
  struct LoadedFile;

  void to_the_end(const std::function<void()>& reading);
  void read_path(const std::string& path, bool is_alone);
  void read_files(std::span<const InputFile> files);
  void read_small_files(std::span<const InputFile> files);
  void take_small_files(std::span<const InputFile> files, std::span<LoadedFile> group);
  void read_large_file(const InputFile& file);
  bool is_export(ByteStream& bytes) const;
  void read_export(Stream bytes);
  void take_articles(std::span<const Articles> parts);
  void read_text(const InputFile& file, Stream bytes);
  TextReader text_of(const InputFile& file, Stream bytes);
  void read_column(const InputFile& file);
  void take_rows(std::span<const ParsedBlock> blocks, const std::string& prefix, const std::string& path);

  /// Makes documents of the whole lines that the open batch has beyond its last offset.
  void end_lines();
  void add_name(std::string_view name);
  void add_id(std::string_view cell, const std::string& path, std::size_t line);

  DocumentFormat format_;
  int threads_;
  Batches& batches_;
  DocumentNames* names_;
  std::unordered_set<std::string> ids_;
  /// Of the file whose lines are the documents: what their names start with, and the next one's number.
  std::string line_prefix_;
  std::size_t line_number_ = 0;
};

using DocumentVisitor = std::function<void(const std::string& name, std::string_view text)>;

/// Visits the documents one at a time, on the caller's thread, and returns what the user should be told. The visitor
/// may throw Enough. Unless it does, a corpus that has not been cut into words is refused, if the format says so.
Names read_documents(const Names& paths, const DocumentFormat& format, int threads, const DocumentVisitor& visit,
                     IdColumns* id_columns = nullptr, WikiLinks* wiki_links = nullptr);

}  // namespace breakeven::datasets
