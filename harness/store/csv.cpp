#include "harness/store/csv.hpp"
#include "harness/os/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "datasets/formats/tables/records.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/store/csv_cell.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view line_end = "\r\n";

std::string csv_records(const std::vector<Names>& records) {
  std::string text;
  for (const Names& record : records) text += csv_record(record);
  return text;
}

/// With carriage returns alone, the file would pass for a header with no records.
std::string read_lines(const fs::path& path) {
  std::string text = read_file(path);
  const std::size_t end = text.find_first_of(line_end);
  if (end != std::string::npos && text[end] == '\r' && end + 1 < text.size() && text[end + 1] != '\n')
    throw InputError(path.string() + ":1: the line ends in CR alone; save the file with CRLF or LF");
  if (text.ends_with('\r')) text.pop_back();  // it was cut between the two characters of a line end
  return text;
}

}  // namespace

std::string csv_record(const Names& cells) {
  Names escaped;
  for (std::string cell : cells) {
    std::ranges::replace_if(
        cell, [](unsigned char byte) { return byte < ' '; }, ' ');
    escaped.push_back(csv_cell(std::move(cell)));
  }
  return join(escaped, ",").append(line_end);
}

CsvTable::CsvTable(fs::path path) : path_(std::move(path)) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  const std::string text = read_lines(path_);
  datasets::RecordReader reader(
      std::string_view(text).substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0), {});
  datasets::Record record;
  if (reader.next(record)) header_ = record.texts();
  if (header_.size() < 2)
    throw InputError(path_.string() + ":1: expected a header in UTF-8, with commas between its columns");
  while (reader.next(record)) {
    const bool is_quoting_sound = record.quoting == datasets::Record::Quoting::sound;
    const bool is_cut_short =
        reader.is_at_end() && !text.ends_with('\n') && (record.cells.size() < header_.size() || !is_quoting_sound);
    if (is_cut_short || record.filled_width() == 0) continue;
    records_.push_back(record.texts());
    lines_.push_back(record.line);
    if (record.cells.size() != header_.size() || !is_quoting_sound)
      fail(records_.size() - 1, "the row does not fit the header");
  }
}

const std::string& CsvTable::text(std::size_t record, const std::string& column) const {
  const auto place = std::find(header_.begin(), header_.end(), column);
  if (place == header_.end()) throw InputError(fmt::format("{}:1: the column {} is missing", path_.string(), column));
  return records_.at(record)[static_cast<std::size_t>(place - header_.begin())];
}

double CsvTable::number(std::size_t record, const std::string& column) const {
  const std::optional<double> value = parse_number(text(record, column));
  if (!value) fail(record, fmt::format("{} is '{}', not a number", column, text(record, column)));
  return *value;
}

void CsvTable::fail(std::size_t record, const std::string& message) const {
  throw InputError(fmt::format("{}:{}: {}", path_.string(), lines_.at(record), message));
}

CsvLog::CsvLog(fs::path path, const Names& header) : path_(std::move(path)), header_(csv_record(header)) {
  if (!fs::exists(path_)) {
    write_atomically(path_, header_);
    return;
  }
  const std::string text = read_lines(path_);
  if (datasets::parse_record(text, {}).texts() != header) {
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

void CsvLog::replace_records(const std::vector<Names>& records) {
  write_atomically(path_, header_ + csv_records(records));
}

}  // namespace breakeven
