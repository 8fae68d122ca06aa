#include "datasets/formats/documents.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <unordered_set>

#include "datasets/formats/uncut.hpp"
#include "datasets/io/head.hpp"
#include "datasets/io/input.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::datasets {
namespace {

class CorpusReader {
 public:
  CorpusReader(const DocumentFormat& format, int threads, const DocumentVisitor& visit, IdColumns* id_columns)
      : format_(format), threads_(threads), visit_(visit), id_columns_(id_columns) {
    format_.table.lists_others = id_columns != nullptr && format.numbers_by_default();
  }

  void read(const std::string& path, bool is_alone) {
    std::vector<InputFile> files = list_input(path, format_.encoding, notes);
    for (InputFile& file : files) {
      // From here on, `member` is what the names of the file's documents start with.
      if (!file.member.empty()) {
        if (!is_alone) file.member = std::filesystem::path(path) / file.member;
      } else if (!is_alone || !format_.splits_files()) {
        file.member = path;
      }
    }
    if (!format_.splits_files()) return read_whole(files);
    for (const InputFile& file : files) split(file);
  }

  void refuse_uncut(const Names& paths) const {
    if (format_.allows_uncut || !detector_.is_uncut()) return;
    throw InputError(
        join(paths) +
        ": most of it is in a script without spaces, such as Chinese, Japanese or Thai, so each clause would be one "
        "term; cut it into words first, as 'breakeven segment --dict WORDS' does, or give --allow-uncut");
  }

  Names notes;

 private:
  void take(const std::string& name, std::string_view text) {
    detector_.add(text);
    ++documents_;
    visit_(name, text);
  }

  /// Reads a group of files side by side, and visits them in order.
  void read_whole(std::span<const InputFile> files) {
    constexpr std::size_t group_bytes = std::size_t{16} << 20;
    constexpr std::size_t least_file_bytes = 256;
    struct Loaded {
      std::string text;
      Names notes;
      std::exception_ptr failure;
    };
    while (!files.empty()) {
      std::size_t count = 0;
      for (std::size_t bytes = 0; count < files.size() && bytes < group_bytes; ++count)
        bytes += files[count].size + least_file_bytes;
      std::vector<Loaded> group(count);
      const auto load = [&](std::size_t first, std::size_t size) {
        for (std::size_t i = first; i < first + size; ++i) {
          try {
            group[i].text = TextReader(files[i].open(), format_.encoding, group[i].notes).read_all();
          } catch (const InputError&) {
            group[i].failure = std::current_exception();
          }
        }
      };
      parallel_for(count, 8, load, threads_);
      for (std::size_t i = 0; i < count; ++i) {
        if (group[i].failure) std::rethrow_exception(group[i].failure);
        notes.insert(notes.end(), group[i].notes.begin(), group[i].notes.end());
        take(files[i].member, std::exchange(group[i].text, {}));
      }
      files = files.subspan(count);
    }
  }

  void split(const InputFile& file) {
    BlockReader blocks(TextReader(file.open(), format_.encoding, notes));
    const std::string path = blocks.name();
    const std::string prefix = file.member.empty() ? "" : file.member + ":";
    // The files of a corpus need have no more in common than the column.
    ColumnReader(format_.table, threads_, notes).read(std::move(blocks), [&](const Row& row) {
      if (format_.table.lists_others) id_columns_->add(documents_, row.others);
      take(format_.table.id_column.empty() ? prefix + std::to_string(row.number - 1 + format_.first_id.value_or(1))
                                           : new_id(row, path),
           row.value);
    });
  }

  std::string new_id(const Row& row, const std::string& path) {
    std::string id = Cell{row.id}.trimmed().text();
    if (id.empty()) throw InputError(fmt::format("{}:{}: the id is empty", path, row.line));
    if (!ids_.insert(id).second)
      throw InputError(fmt::format("{}:{}: an earlier document has the id '{}' too", path, row.line, id));
    return id;
  }

  DocumentFormat format_;
  int threads_;
  const DocumentVisitor& visit_;
  IdColumns* id_columns_;
  std::uint32_t documents_ = 0;
  std::unordered_set<std::string> ids_;
  UncutDetector detector_;
};

}  // namespace

Names read_documents(const Names& paths, const DocumentFormat& format, int threads, const DocumentVisitor& visit,
                     IdColumns* id_columns) {
  require_readable(paths);
  CorpusReader reader(format, threads, visit, id_columns);
  try {
    for (const std::string& path : paths) reader.read(path, paths.size() == 1);
  } catch (const Enough&) {
    // The start of a corpus does not tell what most of it is written in.
    return std::move(reader.notes);
  }
  reader.refuse_uncut(paths);
  return std::move(reader.notes);
}

}  // namespace breakeven::datasets
