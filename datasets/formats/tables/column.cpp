#include "datasets/formats/tables/column.hpp"

#include <fmt/format.h>

#include <array>

#include "datasets/formats/tables/json_lines.hpp"
#include "datasets/formats/tables/layout.hpp"
#include "datasets/formats/tables/rows.hpp"
#include "datasets/io/decompress.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::datasets {
namespace {

using Entry = ParsedBlock::Entry;

/// Parses a round of blocks side by side, and takes their entries in order. A fault is thrown only once all entries
/// before it have been taken, so the message is the same for any number of threads.
void for_each_entry(BlockReader& blocks, const LastRecordEnd& last_end, int threads,
                    const std::function<void(const Block&, ParsedBlock&)>& parse,
                    const std::function<void(const Entry&, std::span<const NamedCell>)>& take) {
  struct Job {
    Block block;
    ParsedBlock parsed;
    std::exception_ptr failure;
  };
  // Rounds start small, since the caller may want only the first rows.
  bool has_more = true;
  for (std::size_t round_size = 1; has_more; round_size = std::min<std::size_t>(2 * round_size, threads)) {
    std::deque<Job> jobs;
    try {
      while (has_more && jobs.size() < round_size) {
        std::optional<Block> block = blocks.next(last_end);
        has_more = block.has_value();
        if (block) jobs.push_back({std::move(*block)});
      }
    } catch (const InputError&) {
      jobs.push_back({.failure = std::current_exception()});
    }
    const auto work = [&](std::size_t index, std::size_t /*count*/) {
      try {
        parse(jobs[index].block, jobs[index].parsed);
      } catch (const InputError&) {
        jobs[index].failure = std::current_exception();
      }
    };
    parallel_for(jobs.size(), 1, work, threads);
    for (const Job& job : jobs) {
      std::size_t others_start = 0;
      for (const Entry& entry : job.parsed.entries) {
        take(entry, std::span(job.parsed.others).subspan(others_start, entry.others_end - others_start));
        others_start = entry.others_end;
      }
      if (job.failure) std::rethrow_exception(job.failure);
    }
  }
}

void read_lines(BlockReader& blocks, const RowVisitor& visit) {
  while (const std::optional<Block> block = blocks.next()) {
    std::string_view rest = block->text;
    for (std::size_t line = block->first_line; !rest.empty(); ++line) visit({line, line, take_line(rest)});
  }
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

}  // namespace

void ColumnReader::read(BlockReader blocks, const RowVisitor& visit) {
  if (format_.column.empty()) return read_lines(blocks, visit);
  is_json_lines(blocks, format_) ? read_json_lines(blocks, visit) : read_table(blocks, visit);
}

void ColumnReader::read_table(BlockReader& blocks, const RowVisitor& visit) {
  const std::optional<TableLayout> layout = read_layout(blocks, format_, first_table_.get(), notes_);
  if (!layout) return;
  if (!first_table_) first_table_ = std::make_shared<TableLayout>(*layout);

  std::size_t rows = 0;
  std::size_t empty_rows = 0;
  std::size_t repeated_headers = 0;
  // Blank lines at the table's end are no rows, so a blank line is judged once a row follows it.
  std::size_t blank_lines = 0;
  std::size_t first_blank_line = 0;
  const auto take = [&](const Entry& entry, std::span<const NamedCell> others) {
    if (entry.kind == Entry::Kind::empty_row) {
      ++empty_rows;
    } else if (entry.kind == Entry::Kind::repeated_header) {
      ++repeated_headers;
    } else if (entry.kind == Entry::Kind::row_count) {
      if (entry.value != std::to_string(rows + empty_rows) && format_.blank_lines != BlankLines::skipped) {
        throw InputError(fmt::format("{}:{}: this line counts {} rows, and there are {}{}", blocks.name(), entry.line,
                                     entry.value, rows,
                                     layout->width == 1 ? "; give --blank-lines keep or --blank-lines skip" : ""));
      }
    } else if (entry.kind == Entry::Kind::blank_line && format_.blank_lines != BlankLines::kept) {
      if (blank_lines++ == 0) first_blank_line = entry.line;
    } else if (blank_lines > 0 && format_.blank_lines == BlankLines::refused) {
      throw InputError(
          fmt::format("{}:{}: in a table of one column, a blank line may be an empty value or no row at all; give "
                      "--blank-lines keep or --blank-lines skip",
                      blocks.name(), first_blank_line));
    } else {
      visit({entry.line, ++rows, entry.value, entry.id, others});
    }
  };
  for_each_entry(
      blocks, [&](std::string_view lines) { return last_record_end(lines, layout->dialect); }, threads_,
      [&](const Block& block, ParsedBlock& parsed) { parse_rows(block, *layout, format_, parsed); }, take);
  note_count(notes_, blocks.name(), "skipped blank lines", blank_lines);
  note_count(notes_, blocks.name(), "skipped rows whose cells are all empty", empty_rows);
  note_count(notes_, blocks.name(), "skipped repeats of the header", repeated_headers);
}

void ColumnReader::read_json_lines(BlockReader& blocks, const RowVisitor& visit) {
  std::size_t records = 0;
  std::size_t missing = 0;
  std::string unknown_field;
  const auto take = [&](const Entry& entry, std::span<const NamedCell> others) {
    ++records;
    if (entry.kind == Entry::Kind::missing_field && missing++ == 0) {
      Names fields;
      for (const NamedCell& other : others) fields.emplace_back(other.column);
      unknown_field =
          fmt::format("{}:{}: {}", blocks.name(), entry.line, unknown_name("field", format_.column, fields));
    }
    visit({entry.line, entry.line, entry.value, entry.id, others});
  };
  for_each_entry(
      blocks, {}, threads_,
      [&](const Block& block, ParsedBlock& parsed) { parse_json_lines(block, blocks.name(), format_, parsed); }, take);
  if (missing > 0 && missing == records) throw InputError(unknown_field);
  note_count(notes_, blocks.name(), fmt::format("records without the field '{}' count as empty", format_.column),
             missing);
}

}  // namespace breakeven::datasets
