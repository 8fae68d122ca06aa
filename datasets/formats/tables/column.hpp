#pragma once

#include <optional>

#include "datasets/formats/tables/parsed_block.hpp"
#include "datasets/formats/tables/records.hpp"
#include "datasets/io/blocks.hpp"

/// One value from each record of a text: a line, a cell of a table, or a field of JSON Lines.
namespace breakeven::datasets {

/// What a blank line inside a table of one column is. It may be an empty value, as databases export one, or no row. A
/// row of separators alone is skipped, unless these are kept.
enum class BlankLines { refused, skipped, kept };

struct ColumnFormat {
  /// A table's column, by name or by number from 1, or a field of JSON Lines. Without it, each line is a value.
  std::string column;
  /// A second column to read, in the same way.
  std::string id_column;
  /// Recognised if it is not given.
  std::optional<char> separator;
  /// A double quote if it is not given. Then a cell in quotes that looks like several rows is refused.
  std::optional<char> quote;
  /// From 1, or zero for no header. Unless it is given, a column's name implies a header, and a number implies none.
  std::optional<std::size_t> header_line;
  BlankLines blank_lines = BlankLines::refused;
  /// Whether rows should carry their other cells too.
  bool lists_others = false;

  Dialect dialect_with(char found_separator) const { return {found_separator, quote.value_or('"')}; }
};

/// Takes the next blocks of rows, in order. They last only while they are visited, and it may share them out to
/// threads.
using RowVisitor = std::function<void(std::span<const ParsedBlock>)>;

/// How many records of a file of JSON Lines, or of a part of one, lack the field.
struct MissingField {
  std::string file;
  std::size_t records = 0;
  std::size_t missing = 0;
  /// The message for the first of them.
  std::string first_missing;

  /// For a whole file. Throws an InputError if no record has the field, and adds a note if some lack it.
  void judge(const std::string& field, Names& notes) const;
};

struct TableLayout;

/// Reads texts that hold the same column.
class ColumnReader {
 public:
  /// `notes` gets what was left out, which the user should hear of.
  ColumnReader(ColumnFormat format, int threads, Names& notes)
      : format_(std::move(format)), threads_(threads), notes_(notes) {}

  /// Splits blocks side by side, and visits the rows in order. Throws an InputError with the file, the line and the
  /// cause, once the rows before the fault have been visited. A table must be like the first one that this reader has
  /// read: it must have that one's header, or its number of columns, and spaces after its separators mean the same.
  void read(BlockReader blocks, const RowVisitor& visit);

  int threads() const { return threads_; }

  /// An entry for each part of a file that was read as JSON Lines. The caller must add up a file's parts and judge it.
  std::vector<MissingField> parts_to_judge;

 private:
  using Parse = std::function<void(const Block&, ParsedBlock&)>;
  /// Looks at a block in the order of the text. To refuse it, it drops the rows from the fault on, and throws.
  using Judge = std::function<void(ParsedBlock&)>;

  void read_rounds(BlockReader& blocks, const LastRecordEnd& last_end, const Parse& parse, const Judge& judge,
                   const RowVisitor& visit);
  void read_table(BlockReader& blocks, const RowVisitor& visit);
  void read_json_lines(BlockReader& blocks, const RowVisitor& visit);

  ColumnFormat format_;
  int threads_;
  Names& notes_;
  std::shared_ptr<const TableLayout> first_table_;
  std::vector<ParsedBlock> parsed_;
};

}  // namespace breakeven::datasets
