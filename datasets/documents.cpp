#include "datasets/documents.hpp"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "datasets/archive.hpp"
#include "datasets/folders.hpp"
#include "datasets/head.hpp"
#include "datasets/text.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/files.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::datasets {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t block_bytes = std::size_t{16} << 20;

bool is_named_json(const fs::path& path) {
  constexpr std::array endings{".jsonl", ".ndjson", ".json"};
  return contains(endings, path.extension()) || contains(endings, path.stem().extension());
}

bool looks_like_json(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n\xef\xbb\xbf\xff\xfe" + std::string(1, '\0'));
  return first != std::string::npos &&
         (text[first] == '{' || text.substr(first).starts_with("[{") || text.substr(first).starts_with("[\n"));
}

std::string json_field(std::string_view line, const std::string& field, const std::string& place) {
  constexpr const char* needs = ": JSON Lines needs one whole JSON object on each line";
  if (line.starts_with('[')) throw InputError(place + needs + ", and this is an array; jq -c '.[]' converts one");
  nlohmann::json record;
  try {
    record = nlohmann::json::parse(line);
  } catch (const nlohmann::json::exception& error) {
    // The parser's own words start after its code and its line number, and may quote much of the line.
    const std::string_view cause = error.what();
    const std::size_t column = cause.find("column");
    throw InputError(
        fmt::format("{}{}: {}", place, needs, cause.substr(column == std::string::npos ? 0 : column, 200)));
  }
  if (!record.is_object()) throw InputError(place + needs);
  const auto found = record.find(field);
  if (found == record.end()) {
    Names fields;
    for (const auto& entry : record.items()) fields.push_back(entry.key());
    throw InputError(place + ": " + unknown_name("field", field, fields));
  }
  if (found->is_null()) return "";
  if (!found->is_string()) throw InputError(fmt::format("{}: the field '{}' is no string", place, field));
  return std::move(found->get_ref<std::string&>());
}

/// Splits one file into lines or rows, as its bytes arrive.
class Splitter {
 public:
  Splitter(std::string path, std::string prefix, const DocumentFormat& format, Names& notes,
           const DocumentVisitor& visit)
      : path_(std::move(path)), prefix_(std::move(prefix)), format_(format), notes_(notes), visit_(visit) {}

  void take(std::string_view bytes) {
    held_.append(bytes);
    if (held_.size() < next_cut_) return;
    // A line feed ends a line for certain only in a byte encoding, and a row of a table not even there.
    const bool can_cut = format_.table.encoding.empty() && is_by_lines() && held_.find('\0') == std::string::npos &&
                         !held_.starts_with('\xff') && !held_.starts_with('\xfe');
    const std::size_t cut = can_cut ? held_.rfind('\n') + 1 : 0;
    if (cut > 0) split_lines(held_.substr(0, cut));
    held_.erase(0, cut);
    next_cut_ = std::max(block_bytes, 2 * held_.size());
  }

  void finish() {
    if (is_by_lines()) return split_lines(std::move(held_));
    ColumnFormat format = format_.table;
    format.is_prose = true;
    const TextColumn column(std::move(held_), path_, format);
    notes_.insert(notes_.end(), column.notes().begin(), column.notes().end());
    for (std::size_t row = 0; const std::string_view text : column.values())
      visit_(prefix_ + std::to_string(++row), text);
  }

 private:
  bool is_by_lines() const { return format_.lines || lines_ > 0 || is_named_json(path_) || looks_like_json(held_); }

  void split_lines(std::string bytes) {
    const std::size_t first_wide =
        std::ranges::find_if(bytes, [](char byte) { return (byte & 0x80) != 0; }) - bytes.begin();
    const std::size_t its_line = lines_ + 1 + std::count(bytes.begin(), bytes.begin() + first_wide, '\n');
    const bool is_ascii = first_wide == bytes.size();
    Names guesses;
    const std::string text = decode_text(std::move(bytes), path_, format_.table.encoding, guesses, lines_ + 1);
    if (!is_ascii && std::exchange(is_utf8_, guesses.empty()) == !guesses.empty()) {
      throw InputError(
          fmt::format("{}:{}: part of the file is UTF-8 and part is not; mend it, or name its encoding with --encoding",
                      path_, its_line));
    }
    for (const std::string& guess : guesses) add_once(notes_, guess);
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(rest.size(), line.size() + 1));
      const std::string number = std::to_string(++lines_);
      if (format_.lines) {
        visit_(prefix_ + number, line);
      } else if (line.find_first_not_of(" \t") != std::string::npos) {
        visit_(prefix_ + number, json_field(line, format_.table.column, path_ + ":" + number));
      }
    }
  }

  std::string path_;
  std::string prefix_;
  const DocumentFormat& format_;
  Names& notes_;
  const DocumentVisitor& visit_;
  std::string held_;
  std::size_t next_cut_ = block_bytes;
  std::size_t lines_ = 0;
  /// Unknown while all blocks were ASCII.
  std::optional<bool> is_utf8_;
};

class Reader {
 public:
  Reader(const DocumentFormat& format, int threads, const DocumentVisitor& visit)
      : format_(format), threads_(threads), visit_(visit) {}

  void read(const fs::path& path, bool is_alone) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) throw InputError(fmt::format("{}: cannot open: {}", path.string(), error.message()));
    const fs::path prefix = is_alone ? "" : path;
    if (fs::is_directory(status)) return read_folder(path, prefix);
    if (is_archive(path)) return read_archive(path, prefix);
    if (splits()) return split_file(path, is_alone ? "" : path.string() + ":");
    visit_(path, decode_text(read_decompressed(path), path, format_.table.encoding, notes));
  }

  Names notes;

 private:
  bool splits() const { return format_.lines || !format_.table.column.empty(); }

  void split_file(const fs::path& path, const std::string& prefix) {
    Splitter splitter(path, prefix, format_, notes, visit_);
    stream_decompressed(path, [&](std::string_view bytes) { splitter.take(bytes); });
    splitter.finish();
  }

  void read_folder(const fs::path& folder, const fs::path& prefix) {
    Names group;
    std::uintmax_t group_bytes = 0;
    const auto read_group = [&] {
      visit_files(folder, prefix, group, [&](const std::string& name) { return read_file(folder / name); });
      group.clear();
      group_bytes = 0;
    };
    for (const auto& [name, size] : list_files(folder, notes)) {
      if (splits()) {
        split_file(folder / name, (prefix / name).string() + ":");
        continue;
      }
      group.push_back(name);
      if ((group_bytes += size + 256) >= block_bytes) read_group();
    }
    read_group();
  }

  void read_archive(const fs::path& archive, const fs::path& prefix) {
    std::map<std::string, std::string> files = unpack_archive(archive, notes);
    Names names;
    for (auto& [name, bytes] : files) {
      if (!splits()) {
        names.push_back(name);
        continue;
      }
      Splitter splitter(archive / name, (prefix / name).string() + ":", format_, notes, visit_);
      splitter.take(unpacked(std::move(bytes), name));
      splitter.finish();
    }
    visit_files(archive, prefix, names, [&](const std::string& name) { return std::move(files.at(name)); });
  }

  /// Loads and decodes files side by side, and visits them in order.
  void visit_files(const fs::path& root, const fs::path& prefix, const Names& names,
                   const std::function<std::string(const std::string&)>& load) {
    std::vector<std::pair<std::string, Names>> decoded(names.size());
    const auto decode = [&](std::size_t first, std::size_t count) {
      for (std::size_t i = first; i < first + count; ++i) {
        const std::string path = root / names[i];
        decoded[i].first = decode_text(unpacked(load(names[i]), path), path, format_.table.encoding, decoded[i].second);
      }
    };
    parallel_for(names.size(), 8, decode, threads_);
    for (std::size_t i = 0; i < names.size(); ++i) {
      notes.insert(notes.end(), decoded[i].second.begin(), decoded[i].second.end());
      visit_(prefix / names[i], std::exchange(decoded[i].first, {}));
    }
  }

  const DocumentFormat& format_;
  int threads_;
  const DocumentVisitor& visit_;
};

}  // namespace

Names read_documents(const Names& paths, const DocumentFormat& format, int threads, const DocumentVisitor& visit) {
  if (format.lines && !format.table.column.empty())
    throw InputError("a corpus is read by lines or by a column, not both");
  Reader reader(format, threads, visit);
  try {
    for (const std::string& path : paths) reader.read(path, paths.size() == 1);
  } catch (const Enough&) {
    return std::move(reader.notes);
  }
  return std::move(reader.notes);
}

}  // namespace breakeven::datasets
