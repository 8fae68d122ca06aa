#include "harness/store/csv.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "harness/runtime/error.hpp"
#include "harness/runtime/quantity.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view line_end = "\r\n";

std::string csv_cell(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char byte) { return byte < ' '; }, ' ');
  const std::size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos && contains(std::string_view("=+-@"), text[first]) && !parse_number(text)) {
    text.insert(0, "'");
  }
  if (text.find_first_of(",\"") == std::string::npos) return text;
  return '"' + join(split(text, '"'), "\"\"") + '"';
}

std::string csv_records(const std::vector<Names>& records) {
  std::string text;
  for (const Names& record : records) text += csv_record(record);
  return text;
}

}  // namespace

std::string csv_record(const Names& cells) {
  Names escaped;
  for (const std::string& cell : cells) escaped.push_back(csv_cell(cell));
  return join(escaped, ",").append(line_end);
}

Names parse_csv_record(std::string_view line) {
  Names cells(1);
  bool quoted = false;
  for (std::size_t i = 0; i < line.size() && line[i] != '\r' && line[i] != '\n'; ++i) {
    if (quoted && line.substr(i, 2) == "\"\"") {
      cells.back() += line[i++];
    } else if (line[i] == '"') {
      quoted = !quoted;
    } else if (line[i] == ',' && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += line[i];
    }
  }
  return cells;
}

CsvLog::CsvLog(fs::path path, const Names& header) : path_(std::move(path)), header_(csv_record(header)) {
  if (!fs::exists(path_)) {
    write_atomically(path_, header_);
    return;
  }
  const std::string text = read_file(path_);
  if (parse_csv_record(text) != header) {
    throw InputError(path_.string() + ":1: the header is not the one that this run writes; use another --out");
  }
  if (!text.ends_with('\n')) fs::resize_file(path_, text.rfind('\n') + 1);
}

void CsvLog::append(const std::vector<Names>& records) {
  if (records.empty()) return;
  const Descriptor file = open_file(path_, O_WRONLY | O_APPEND);
  const std::uintmax_t size = fs::file_size(path_);
  try {
    write_all(file, bytes_of(csv_records(records)), path_);
    if (fdatasync(file.get()) != 0) throw_file_error(path_, "write");
  } catch (const InputError&) {
    std::error_code ignored;  // opening the file again mends it too
    fs::resize_file(path_, size, ignored);
    throw;
  }
}

std::vector<Names> CsvLog::records() const {
  const Names lines = split(read_file(path_), '\n');
  const std::size_t columns = parse_csv_record(header_).size();
  std::vector<Names> records;
  for (std::size_t i = 1; i + 1 < lines.size(); ++i) {
    if (records.emplace_back(parse_csv_record(lines[i])).size() != columns) {
      throw InputError(path_.string() + ":" + std::to_string(i + 1) + ": the row does not fit the header");
    }
  }
  return records;
}

void CsvLog::replace_records(const std::vector<Names>& records) {
  write_atomically(path_, header_ + csv_records(records));
}

}  // namespace breakeven
