#pragma once

#include <filesystem>
#include <string>

#include "harness/os/files.hpp"
#include "harness/runtime/names.hpp"

namespace breakeven {

/// One RFC 4180 record with its line end. Control characters become spaces, so that a record is always one line,
/// and text that a spreadsheet would run as a formula gets an apostrophe in front.
std::string csv_record(const Names& cells);

/// A CSV file that is read by column names. A last record that was cut short is left out.
class CsvTable {
 public:
  explicit CsvTable(std::filesystem::path path);

  const Names& header() const { return header_; }
  const std::vector<Names>& records() const { return records_; }

  /// These throw an InputError with the file and the line.
  const std::string& text(std::size_t record, const std::string& column) const;
  double number(std::size_t record, const std::string& column) const;
  [[noreturn]] void fail(std::size_t record, const std::string& message) const;

 private:
  std::filesystem::path path_;
  Names header_;
  std::vector<Names> records_;
  std::vector<std::size_t> lines_;
};

/// A CSV file that only ever grows by whole records.
class CsvLog {
 public:
  /// Creates the file, or opens one with the same header and drops a record that was cut short.
  CsvLog(std::filesystem::path path, const Names& header);

  /// Returns once the records are on disk. If they cannot all be written, none is.
  void append(const std::vector<Names>& records);

  std::vector<Names> records() const { return CsvTable(path_).records(); }
  void replace_records(const std::vector<Names>& records);

 private:
  std::filesystem::path path_;
  std::string header_;
};

}  // namespace breakeven
