#include "datasets/formats/tables/column.hpp"

#include <fmt/format.h>

#include <array>

#include "datasets/formats/tables/json_lines.hpp"
#include "datasets/formats/tables/layout.hpp"
#include "datasets/formats/tables/rows.hpp"
#include "datasets/io/decompress.hpp"
#include "harness/runtime/host/tool_phases.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::datasets {
namespace {

using Oddity = ParsedBlock::Oddity;

void parse_lines(const Block& block, ParsedBlock& parsed) {
  std::string_view rest = block.text;
  for (std::size_t line = block.first_line; !rest.empty(); ++line) parsed.add_row(line, take_line(rest));
}

bool is_json_lines(BlockReader& blocks, const ColumnFormat& format) {
  const std::string extension = format_extension(blocks.name());
  if (contains(std::array{".jsonl", ".ndjson", ".json"}, extension)) return true;
  if (format.separator || contains(std::array{".csv", ".tsv"}, extension)) return false;
  for (std::size_t bytes = 4096;; bytes *= 2) {
    auto [lines, is_all] = blocks.peek(bytes);
    lines.remove_prefix(std::min(lines.find_first_not_of(" \t\n"), lines.size()));
    if (!lines.empty() || is_all) return lines.starts_with('{') || lines.starts_with("[{") || lines.starts_with("[\n");
  }
}

void note_count(Names& notes, const std::string& file, std::string_view what, std::size_t count) {
  if (count > 0) notes.push_back(fmt::format("{}: {}: {}", file, what, count));
}

/// Follows a table from block to block, and judges what no block can by itself.
class TableJudge {
 public:
  TableJudge(const TableLayout& layout, BlankLines blank_lines) : layout_(layout), rule_(blank_lines) {}

  void take(ParsedBlock& parsed) {
    parsed.is_table = true;
    parsed.rows_before = rows_;
    try {
      for (const Oddity& oddity : parsed.oddities) {
        pass_rows(parsed.rows_before + oddity.rows_before);
        take(oddity);
      }
      pass_rows(parsed.rows_before + parsed.size());
    } catch (const InputError&) {
      parsed.values.resize(rows_ - parsed.rows_before);
      throw;
    }
  }

  void add_notes(Names& notes) const {
    note_count(notes, layout_.file, "skipped blank lines", blank_lines_);
    note_count(notes, layout_.file, "skipped rows whose cells are all empty, which --blank-lines keep would keep",
               empty_rows_);
    note_count(notes, layout_.file, "skipped repeats of the header", repeated_headers_);
  }

 private:
  /// Blank lines at the table's end are no rows, so a blank line is judged once a row follows it.
  void pass_rows(std::size_t rows) {
    if (rows > rows_ && blank_lines_ > 0 && rule_ == BlankLines::refused) {
      throw InputError(
          fmt::format("{}:{}: in a table of one column, a blank line may be an empty value or no row at all; give "
                      "--blank-lines keep or --blank-lines skip",
                      layout_.file, first_blank_line_));
    }
    rows_ = rows;
  }

  void take(const Oddity& oddity) {
    if (oddity.kind == Oddity::Kind::empty_row) ++empty_rows_;
    if (oddity.kind == Oddity::Kind::repeated_header) ++repeated_headers_;
    if (oddity.kind == Oddity::Kind::blank_line && blank_lines_++ == 0) first_blank_line_ = oddity.line;
    if (oddity.kind == Oddity::Kind::row_count && oddity.text != std::to_string(rows_ + empty_rows_) &&
        rule_ != BlankLines::skipped) {
      throw InputError(fmt::format("{}:{}: this line counts {} rows, and there are {}{}", layout_.file, oddity.line,
                                   oddity.text, rows_,
                                   layout_.width == 1 ? "; give --blank-lines keep or --blank-lines skip" : ""));
    }
  }

  const TableLayout& layout_;
  BlankLines rule_;
  std::size_t rows_ = 0;
  std::size_t empty_rows_ = 0;
  std::size_t repeated_headers_ = 0;
  std::size_t blank_lines_ = 0;
  std::size_t first_blank_line_ = 0;
};

}  // namespace

void MissingField::judge(const std::string& field, Names& notes) const {
  if (missing > 0 && missing == records) throw InputError(first_missing);
  note_count(notes, file, fmt::format("records without the field '{}' count as empty", field), missing);
}

void ColumnReader::read(BlockReader blocks, const RowVisitor& visit) {
  if (format_.column.empty()) {
    return read_rounds(
        blocks, {}, parse_lines, [](ParsedBlock&) {}, visit);
  }
  is_json_lines(blocks, format_) ? read_json_lines(blocks, visit) : read_table(blocks, visit);
}

/// A fault is thrown only once all rows before it have been visited, so the message is the same for any number of
/// threads.
void ColumnReader::read_rounds(BlockReader& blocks, const LastRecordEnd& last_end, const Parse& parse,
                               const Judge& judge, const RowVisitor& visit) {
  for (std::vector<Block> round; !(round = blocks.next(threads_, last_end)).empty();) {
    parsed_.resize(std::max(parsed_.size(), round.size()));
    const auto parse_block = [&](std::size_t i, std::size_t /*count*/) {
      parsed_[i].clear();
      try {
        parse(round[i], parsed_[i]);
      } catch (const InputError&) {
        parsed_[i].failure = std::current_exception();
      }
    };
    {
      const Phase phase(tool_phases::split);
      parallel_for(round.size(), 1, parse_block, threads_);
    }
    std::size_t judged = 0;
    std::exception_ptr failure;
    for (; judged < round.size() && !failure; ++judged) {
      try {
        judge(parsed_[judged]);
        failure = parsed_[judged].failure;
      } catch (const InputError&) {
        failure = std::current_exception();
      }
    }
    visit(std::span(parsed_).first(judged));
    if (failure) std::rethrow_exception(failure);
  }
}

void ColumnReader::read_table(BlockReader& blocks, const RowVisitor& visit) {
  const std::optional<TableLayout> layout = read_layout(blocks, format_, first_table_.get(), notes_);
  if (!layout) return;
  if (!first_table_) first_table_ = std::make_shared<TableLayout>(*layout);
  TableJudge judge(*layout, format_.blank_lines);
  read_rounds(
      blocks, [&](std::string_view lines) { return last_record_end(lines, layout->dialect); },
      [&](const Block& block, ParsedBlock& parsed) { parse_rows(block, *layout, format_, parsed); },
      [&](ParsedBlock& parsed) { judge.take(parsed); }, visit);
  judge.add_notes(notes_);
}

void ColumnReader::read_json_lines(BlockReader& blocks, const RowVisitor& visit) {
  MissingField found{blocks.name()};
  const auto count = [&](const ParsedBlock& parsed) {
    if (found.missing == 0 && !parsed.oddities.empty())
      found.first_missing = fmt::format("{}:{}: {}", blocks.name(), parsed.oddities[0].line, parsed.oddities[0].text);
    found.records += parsed.size();
    found.missing += parsed.oddities.size();
  };
  read_rounds(
      blocks, {},
      [&](const Block& block, ParsedBlock& parsed) { parse_json_lines(block, blocks.name(), format_, parsed); }, count,
      visit);
  blocks.is_whole_file() ? found.judge(format_.column, notes_) : parts_to_judge.push_back(found);
}

}  // namespace breakeven::datasets
