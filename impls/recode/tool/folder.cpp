#include "impls/recode/tool/folder.hpp"

#include <fmt/format.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "datasets/formats/raw_words.hpp"
#include "datasets/formats/tables/column.hpp"
#include "datasets/io/unicode.hpp"
#include "harness/os/nesting.hpp"
#include "harness/runtime/host/tool_phases.hpp"
#include "harness/runtime/parallel.hpp"
#include "harness/tool/text_output.hpp"

namespace breakeven::recode {
namespace {

namespace fs = std::filesystem;
using Words = std::span<const std::uint32_t>;

constexpr const char* record_name = "merge.json";
constexpr const char* record_format = "breakeven-recode";
constexpr int record_version = 1;

/// Empty unless the folder has a record of ours. It is read in one go, since another command may be replacing it.
std::string record_text(const fs::path& folder) {
  constexpr std::size_t most_bytes = std::size_t{256} << 10;
  const std::string text = start_of_file(folder / record_name, most_bytes);
  return text.find(record_format) != std::string::npos ? text : "";
}

/// Release 0.1.0 wrote these two files alone.
bool has_bare_pair(const fs::path& folder) {
  constexpr std::size_t sample_bytes = 64;
  const std::string references = start_of_file(folder / "references.txt", sample_bytes);
  return fs::exists(folder / "references.txt") && fs::exists(folder / "dictionary.txt") &&
         references.find_first_not_of("0123456789\n") == std::string::npos;
}

struct MergeRecord {
  Storage storage;
  std::size_t rows;
  std::size_t dictionary_bytes;
};

MergeRecord parse_record(const std::string& text, const fs::path& folder) try {
  const std::string path = folder / record_name;
  const auto json = nlohmann::json::parse(shallow_json(text, path));
  if (json.at("version") != record_version) {
    throw InputError(fmt::format("{}: its format is of version {}; this build reads {}", path, json["version"].dump(),
                                 record_version));
  }
  return {{json.at("order") == "numbers" ? Order::numbers : Order::bytes, json.at("references") == "binary",
           json.at("column"), json.at("merges")},
          json.at("rows"),
          json.at("dictionary_bytes")};
} catch (const nlohmann::json::exception&) {
  throw InputError((folder / record_name).string() + ": it is damaged");
}

/// Values may end with a CR or start with a byte order mark, so the bytes are taken as they are.
void read_dictionary(const std::string& path, StoredColumn& column, int threads) {
  const datasets::Stream bytes = datasets::open_bytes(path);
  if (const auto file = bytes->file()) {
    column.text.resize(file->size());
    file->read_at(0, column.text, threads);
  }
  std::string_view rest(column.text.data(), column.text.size());
  column.dictionary.reserve(datasets::survey(rest).line_feeds);
  while (!rest.empty()) column.dictionary.push_back(datasets::take_line(rest));
}

void read_text_references(const std::string& path, HostArray<std::uint32_t>& references, int threads) {
  Names notes;
  datasets::BlockReader lines(datasets::TextReader(datasets::open_bytes(path), {}, notes));
  datasets::ColumnReader({}, threads, notes).read(std::move(lines), [&](std::span<const datasets::ParsedBlock> blocks) {
    references.resize(blocks.back().lines.back());
    const auto parse = [&](std::size_t i, std::size_t) {
      for (std::size_t row = 0; row < blocks[i].size(); ++row) {
        const std::string_view digits = blocks[i].values[row];
        const auto [end, error] = std::from_chars(digits.begin(), digits.end(), references[blocks[i].lines[row] - 1]);
        if (error != std::errc() || end != digits.end())
          throw InputError(fmt::format("{}:{}: this is no reference", path, blocks[i].lines[row]));
      }
    };
    const Phase phase(tool_phases::split);
    parallel_for(blocks.size(), 1, parse, threads);
  });
}

void read_binary_references(const std::string& path, HostArray<std::uint32_t>& references, int threads) {
  const Phase phase(tool_phases::read);
  Names notes;
  datasets::RawWords words(path, notes);
  references.resize(words.size().value_or(0));
  words.read(references, threads);
}

void write_words(AtomicFile& file, Words words, bool is_binary, int threads) {
  if (is_binary) return file.write(std::as_bytes(words));
  write_items(file, words.size(), threads, [&](std::size_t first, std::size_t end, std::string& text) {
    constexpr std::size_t longest_line = 11;
    text.resize((end - first) * longest_line);
    char* out = text.data();
    for (const std::uint32_t word : words.subspan(first, end - first)) {
      out = std::to_chars(out, out + longest_line, word).ptr;
      *out++ = '\n';
    }
    text.resize(out - text.data());
  });
}

}  // namespace

OutputRules merge_rules() {
  const Names pair{"references.txt", "dictionary.txt"};
  const Names others{"references.u32", "main-map.txt", "main-map.u32", record_name};
  const auto is_own = [=](const fs::path& folder) {
    const auto is_there = [&](const std::string& name) { return fs::exists(folder / name); };
    return !record_text(folder).empty() || holds_only(folder, pair) ||
           (has_bare_pair(folder) && std::ranges::none_of(others, is_there));
  };
  return {{pair[0], others[0], pair[1], others[1], others[2], others[3]}, is_own};
}

std::optional<Storage> storage_of(const fs::path& folder) {
  if (const std::string text = record_text(folder); !text.empty()) return parse_record(text, folder).storage;
  return has_bare_pair(folder) ? std::optional(Storage()) : std::nullopt;
}

StoredColumn read_merged(const fs::path& folder, int threads) {
  const std::string text = record_text(folder);
  const bool is_recorded = !text.empty();
  const MergeRecord record = is_recorded ? parse_record(text, folder) : MergeRecord();
  const bool is_binary = record.storage.is_binary;
  const std::string references = folder / (is_binary ? "references.u32" : "references.txt");
  StoredColumn column;
  read_dictionary(folder / "dictionary.txt", column, threads);
  (is_binary ? read_binary_references : read_text_references)(references, column.references, threads);
  if (is_recorded && record.rows != column.references.size()) {
    throw InputError(fmt::format("{}: it is damaged: it has {} rows, where {} counts {}", folder.string(),
                                 column.references.size(), record_name, record.rows));
  }
  if (is_recorded && record.dictionary_bytes != column.text.size()) {
    throw InputError(
        fmt::format("{}: it is damaged, or was saved with other line ends: it has {} bytes, where {} counts {}",
                    (folder / "dictionary.txt").string(), column.text.size(), record_name, record.dictionary_bytes));
  }
  return column;
}

void write_merged(OutputFolder& folder, const Storage& storage, const MergedDictionary& merged, Words main, Words delta,
                  int threads) {
  const std::string extension = storage.is_binary ? ".u32" : ".txt";
  folder.write("references" + extension, [&](AtomicFile& file) {
    for (const Words words : {main, delta}) write_words(file, words, storage.is_binary, threads);
  });
  folder.write("dictionary.txt", [&](AtomicFile& file) {
    write_items(file, merged.dictionary.size(), threads, [&](std::size_t first, std::size_t end, std::string& text) {
      for (std::size_t i = first; i < end; ++i) text.append(merged.dictionary[i]).push_back('\n');
    });
  });
  folder.write("main-map" + extension,
               [&](AtomicFile& file) { write_words(file, merged.main_map, storage.is_binary, threads); });
  std::size_t dictionary_bytes = merged.dictionary.size();
  for (const std::string_view value : merged.dictionary) dictionary_bytes += value.size();
  const nlohmann::ordered_json record = {{"format", record_format},
                                         {"version", record_version},
                                         {"order", storage.order == Order::numbers ? "numbers" : "bytes"},
                                         {"references", storage.is_binary ? "binary" : "text"},
                                         {"column", storage.column},
                                         {"merges", storage.merges},
                                         {"rows", main.size() + delta.size()},
                                         {"dictionary_bytes", dictionary_bytes}};
  const std::string text = record.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
  folder.write(record_name, [&](AtomicFile& file) { file.write(bytes_of(text)); });
}

}  // namespace breakeven::recode
