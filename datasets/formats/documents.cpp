#include "datasets/formats/documents.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <numeric>

#include "datasets/formats/uncut.hpp"
#include "datasets/io/head.hpp"
#include "harness/runtime/host/tool_phases.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::datasets {
namespace {

/// Files of up to this size are read side by side, a thread to each. A larger one has all the threads to itself.
constexpr std::uint64_t most_small_file_bytes = std::uint64_t{4} << 20;

/// A batch with less room than this counts as full.
constexpr std::size_t least_read_bytes = std::size_t{32} << 10;

std::string on_one_line(std::string_view name) {
  std::string line;
  for (const char byte : name) byte == '\n' ? line += "\\n" : byte == '\r' ? line += "\\r" : line += byte;
  return line;
}

/// Calls `fill(i, place)` side by side, to put `sizes[i]` elements each at the end of the array.
template <class T, class Fill>
void append_parts(HostArray<T>& array, std::vector<std::size_t> sizes, int threads, const Fill& fill) {
  std::size_t end = array.size();
  for (std::size_t& size : sizes) end += std::exchange(size, end);
  array.resize(end);
  parallel_for(
      sizes.size(), 1, [&](std::size_t i, std::size_t) { fill(i, array.data() + sizes[i]); }, threads);
}

/// Appends what `make(i, part)` puts into each of `count` empty parts, which are made side by side.
template <class Part, class T, class Make>
void append_made(HostArray<T>& array, std::size_t count, int threads, const Make& make) {
  std::vector<Part> parts(count);
  std::vector<std::size_t> sizes(count);
  const auto make_part = [&](std::size_t i, std::size_t) {
    make(i, parts[i]);
    sizes[i] = parts[i].size();
  };
  parallel_for(count, 1, make_part, threads);
  append_parts(array, sizes, threads, [&](std::size_t i, T* place) { std::ranges::copy(parts[i], place); });
}

void append_numbered(std::string_view prefix, std::size_t number, std::string& lines) {
  const fmt::format_int digits(number);
  lines.append(prefix).append(digits.data(), digits.size()).push_back('\n');
}

std::string prefix_of(const InputFile& file) { return file.member.empty() ? "" : on_one_line(file.member) + ":"; }

}  // namespace

Names DocumentNames::list() const {
  Names names;
  names.reserve(count);
  for (std::string_view rest = view(); !rest.empty();) names.emplace_back(take_line(rest));
  return names;
}

std::vector<InputFile> list_documents(const std::string& path, bool is_alone, const DocumentFormat& format,
                                      Names& notes, const OnIdle& on_idle) {
  std::vector<InputFile> files = list_input(path, format.encoding, notes, on_idle);
  for (InputFile& file : files) {
    if (!file.member.empty()) {
      if (!is_alone) file.member = std::filesystem::path(path) / file.member;
    } else if (!is_alone || !format.splits_files()) {
      file.member = path;
    }
  }
  return files;
}

DocumentReader::DocumentReader(DocumentFormat format, int threads, Batches& batches, DocumentNames* names)
    : format_(std::move(format)), threads_(threads), batches_(batches), names_(names) {
  format_.table.lists_others = names != nullptr && names->id_columns != nullptr && format_.numbers_by_default();
}

void DocumentReader::read(const Names& paths) {
  to_the_end([&] {
    require_readable(paths);
    for (const std::string& path : paths) read_path(path, paths.size() == 1);
  });
}

void DocumentReader::read(const InputFile& file) {
  to_the_end([&] { read_files({&file, 1}); });
}

void DocumentReader::read(const std::vector<FileList>& lists) {
  to_the_end([&] {
    for (const FileList& list : lists) read_files(list(notes));
  });
}

void DocumentReader::to_the_end(const std::function<void()>& reading) {
  try {
    reading();
  } catch (const InputError&) {
    end_lines();
    batches_.drain();
    throw;
  }
  end_lines();
  batches_.drain();
}

void DocumentReader::read_path(const std::string& path, bool is_alone) {
  const auto on_idle = [this] {
    end_lines();
    batches_.hand_over();
  };
  const bool answers_at_once = format_.is_running_text && !format_.splits_files();
  read_files(list_documents(path, is_alone, format_, notes, answers_at_once ? on_idle : OnIdle()));
}

void DocumentReader::read_files(std::span<const InputFile> files) {
  constexpr std::size_t least_file_bytes = 256;
  const auto is_small = [&](const InputFile& file) {
    return !format_.splits_files() && file.size > 0 && file.size <= most_small_file_bytes;
  };
  while (!files.empty()) {
    std::size_t count = 0;
    for (std::size_t bytes = batches_.open().text.size();
         count < files.size() && is_small(files[count]) && bytes < batches_.size(); ++count)
      bytes += files[count].size + least_file_bytes;
    if (count > 0) {
      read_small_files(files.first(count));
    } else {
      format_.table.column.empty() ? read_large_file(files.front()) : read_column(files.front());
    }
    files = files.subspan(std::max<std::size_t>(count, 1));
    const bool is_group_full = count > 0 && !files.empty() && is_small(files.front());
    if (is_group_full || batches_.open().text.size() >= batches_.size()) batches_.hand_over();
  }
}

struct DocumentReader::LoadedFile {
  std::string text;
  Names notes;
  std::exception_ptr failure;
  /// An export is held as it is, to be parsed in its turn.
  Stream wiki_export;
};

void DocumentReader::read_small_files(std::span<const InputFile> files) {
  std::vector<LoadedFile> group(files.size());
  const auto load = [&](std::size_t i, std::size_t) {
    try {
      Stream bytes = files[i].open();
      if (is_export(*bytes)) {
        group[i].wiki_export = stream_of(bytes->read_all(), bytes->name());
        return;
      }
      std::string& text = group[i].text;
      text.reserve(files[i].size + 1);
      TextReader reader(std::move(bytes), format_.encoding, group[i].notes);
      for (std::string_view more; !(more = reader.next()).empty();) text += more;
      if (!format_.is_running_text || !(text.empty() || text.ends_with('\n'))) text += '\n';
    } catch (const InputError&) {
      group[i].failure = std::current_exception();
    }
  };
  {
    const Phase phase(tool_phases::read);
    parallel_for(files.size(), 1, load, threads_);
  }
  for (std::size_t first = 0, end = 0; first < files.size(); first = end + 1) {
    for (end = first; end < files.size() && !group[end].wiki_export;) ++end;
    take_small_files(files.subspan(first, end - first), std::span(group).subspan(first, end - first));
    if (end < files.size()) read_export(std::move(group[end].wiki_export));
  }
}

void DocumentReader::take_small_files(std::span<const InputFile> files, std::span<LoadedFile> group) {
  const Phase phase(tool_phases::read);
  Batch& batch = batches_.open();
  std::vector<std::size_t> sizes;
  std::uint64_t end = batch.text.size();
  for (std::size_t i = 0; i < files.size() && !group[i].failure; ++i) {
    notes.insert(notes.end(), group[i].notes.begin(), group[i].notes.end());
    end += sizes.emplace_back(group[i].text.size());
    if (!format_.is_running_text) batch.offsets.append({&end, 1});
    add_name(files[i].member);
  }
  append_parts(batch.text, sizes, threads_, [&](std::size_t i, char* place) {
    const std::string text = std::move(group[i].text);
    text.copy(place, text.size());
  });
  end_lines();
  if (sizes.size() < files.size()) std::rethrow_exception(group[sizes.size()].failure);
}

void DocumentReader::read_large_file(const InputFile& file) {
  Stream bytes = file.open();
  is_export(*bytes) ? read_export(std::move(bytes)) : read_text(file, std::move(bytes));
}

bool DocumentReader::is_export(ByteStream& bytes) const {
  if (!format_.lines && !format_.is_running_text && is_wiki_export(bytes, format_.encoding)) return true;
  if (names_ != nullptr && names_->wiki_links != nullptr)
    throw InputError(bytes.name() + ": only a MediaWiki export has links of its own, so this corpus needs --links");
  return false;
}

void DocumentReader::read_export(Stream bytes) {
  SingleText text(std::move(bytes), format_.encoding);
  ArticleReader articles(threads_, names_ != nullptr ? names_->wiki_links : nullptr);
  bool has_articles = false;
  const auto take_pages = [&](std::span<const WikiPage> pages) {
    const std::span<const Articles> parts = articles.read(pages);
    has_articles = has_articles || std::ranges::any_of(parts, [](const Articles& part) { return !part.ends.empty(); });
    take_articles(parts);
    if (batches_.open().text.size() >= batches_.size() * 3 / 4) batches_.hand_over();
  };
  parse_export(text, threads_, {[&](const WikiNamespace& space) { articles.add(space); }, take_pages});
  notes.insert(notes.end(), text.notes.begin(), text.notes.end());
  if (!has_articles) notes.push_back(text.decoder.name() + ": this export has no articles, only other pages");
}

void DocumentReader::take_articles(std::span<const Articles> parts) {
  Batch& batch = batches_.open();
  std::vector<std::size_t> sizes;
  for (std::uint64_t start = batch.text.size(); const Articles& part : parts) {
    for (std::size_t i = 0; i < part.ends.size(); ++i) {
      const std::uint64_t end = start + part.ends[i];
      batch.offsets.append({&end, 1});
      add_name(part.titles[i]);
    }
    start += sizes.emplace_back(part.text.size());
  }
  append_parts(batch.text, sizes, threads_,
               [&](std::size_t i, char* place) { std::ranges::copy(parts[i].text, place); });
}

void DocumentReader::read_text(const InputFile& file, Stream bytes) {
  const bool is_one_document = !format_.lines && !format_.is_running_text;
  line_prefix_ = prefix_of(file);
  line_number_ = format_.first_id.value_or(1) + (file.start ? file.start->lines_before : 0);
  TextReader reader = text_of(file, std::move(bytes));
  bool is_line_open = false;
  // Returns false at the file's end.
  const auto read_until = [&](std::size_t due) {
    const Phase phase(tool_phases::read);
    while (batches_.open().text.size() + least_read_bytes < due) {
      HostArray<char>& text = batches_.open().text;
      if (reader.append_lines(text, due - text.size(), threads_)) {
        is_line_open = false;
        continue;
      }
      const std::string_view more = reader.next();  // an idle pipe may hand the batch over meanwhile
      if (more.empty()) return false;
      batches_.open().text.append(more);
      is_line_open = more.back() != '\n';
    }
    return true;
  };
  // A long line or document makes its batch as long as it needs, and is looked at again only once that has doubled.
  for (std::size_t due = 0; read_until(std::max(due, batches_.size()));) {
    end_lines();
    Batch& batch = batches_.open();
    const std::uint64_t size = batch.text.size();
    if (format_.is_running_text && batch.documents() == 0) batch.offsets.append({&size, 1});
    if (!is_one_document) batches_.hand_over();
    due = 2 * (batches_.open().text.size() + least_read_bytes);
  }
  Batch& batch = batches_.open();
  if (is_line_open || is_one_document) batch.text.append(std::string_view("\n"));
  if (!is_one_document) return end_lines();
  const std::uint64_t end = batch.text.size();
  batch.offsets.append({&end, 1});
  add_name(file.member);
}

void DocumentReader::end_lines() {
  if (!format_.lines && !format_.is_running_text) return;
  Batch& batch = batches_.open();
  const std::size_t first = batch.offsets[batch.documents()];
  const std::string_view text = batch.view().substr(first);
  if (!format_.lines) {
    const std::size_t last = text.rfind('\n');
    if (last == std::string::npos) return;
    batch.offsets.resize(2);
    batch.offsets[1] = first + last + 1;
    return;
  }
  const Phase phase(tool_phases::split);
  constexpr std::size_t piece_bytes = std::size_t{256} << 10;
  const auto find_ends = [&](std::size_t piece, std::vector<std::uint64_t>& ends) {
    const std::string_view part = text.substr(piece * piece_bytes, piece_bytes);
    for (std::size_t at = 0; (at = part.find('\n', at) + 1) > 0;) ends.push_back(first + piece * piece_bytes + at);
  };
  const std::size_t before = batch.documents();
  append_made<std::vector<std::uint64_t>>(batch.offsets, divide_up(text.size(), piece_bytes), threads_, find_ends);
  const std::size_t lines = batch.documents() - before;
  const std::size_t first_number = std::exchange(line_number_, line_number_ + lines);
  if (names_ == nullptr) return;
  constexpr std::size_t names_a_part = 8192;
  append_made<std::string>(
      names_->lines, divide_up(lines, names_a_part), threads_, [&](std::size_t i, std::string& part) {
        for (std::size_t line = i * names_a_part; line < std::min(lines, (i + 1) * names_a_part); ++line)
          append_numbered(line_prefix_, first_number + line, part);
      });
  names_->count += lines;
}

TextReader DocumentReader::text_of(const InputFile& file, Stream bytes) {
  TextReader text(std::move(bytes), format_.encoding, notes);
  if (file.start) text.start_at(*file.start);
  return text;
}

void DocumentReader::read_column(const InputFile& file) {
  BlockReader blocks(text_of(file, file.open()));
  const std::string path = blocks.name();
  // The files of a corpus need have no more in common than the column.
  ColumnReader reader(format_.table, threads_, notes);
  reader.read(std::move(blocks), [&](std::span<const ParsedBlock> rows) {
    take_rows(rows, prefix_of(file), path);
    if (batches_.open().text.size() >= batches_.size() * 3 / 4) batches_.hand_over();
  });
  parts_to_judge.insert(parts_to_judge.end(), reader.parts_to_judge.begin(), reader.parts_to_judge.end());
}

void DocumentReader::take_rows(std::span<const ParsedBlock> blocks, const std::string& prefix,
                               const std::string& path) {
  const Phase phase(tool_phases::split);
  std::vector<std::size_t> rows;
  for (const ParsedBlock& block : blocks) {
    rows.push_back(block.size());
    for (std::size_t row = 0; row < block.size() && !block.ids.empty(); ++row)
      add_id(block.ids[row], path, block.lines[row]);
    if (names_ == nullptr || !block.ids.empty()) continue;
    for (std::size_t row = 0; row < block.size() && format_.table.lists_others; ++row)
      names_->id_columns->add(names_->count + row, block.others_of(row));
    names_->count += block.size();
  }
  if (names_ != nullptr && format_.table.id_column.empty()) {
    append_made<std::string>(names_->lines, blocks.size(), threads_, [&](std::size_t i, std::string& part) {
      for (std::size_t row = 0; row < rows[i]; ++row)
        append_numbered(prefix, blocks[i].number_of(row) - 1 + format_.first_id.value_or(1), part);
    });
  }

  std::vector<std::size_t> sizes(blocks.size());
  const auto measure = [&](std::size_t i, std::size_t) {
    std::size_t size = rows[i];
    for (const std::string_view value : blocks[i].values) size += value.size();
    sizes[i] = size;
  };
  parallel_for(blocks.size(), 1, measure, threads_);
  Batch& batch = batches_.open();
  std::exclusive_scan(rows.begin(), rows.end(), rows.begin(), batch.offsets.size());
  batch.offsets.resize(rows.back() + blocks.back().size());
  append_parts(batch.text, sizes, threads_, [&](std::size_t i, char* place) {
    std::uint64_t* end = batch.offsets.data() + rows[i];
    for (const std::string_view value : blocks[i].values) {
      value.copy(place, value.size());
      // In running text, a row stays one line.
      if (format_.is_running_text) std::replace(place, place + value.size(), '\n', ' ');
      place += value.size();
      *place++ = '\n';
      *end++ = place - batch.text.data();
    }
  });
}

void DocumentReader::add_name(std::string_view name) {
  if (names_ == nullptr) return;
  names_->lines.append(on_one_line(name) + '\n');
  ++names_->count;
}

void DocumentReader::add_id(std::string_view cell, const std::string& path, std::size_t line) {
  const std::string id = Cell{cell}.trimmed().text();
  if (id.empty()) throw InputError(fmt::format("{}:{}: the id is empty", path, line));
  if (!ids_.insert(id).second)
    throw InputError(fmt::format("{}:{}: an earlier document has the id '{}' too", path, line, id));
  add_name(id);
}

Names read_documents(const Names& paths, const DocumentFormat& format, int threads, const DocumentVisitor& visit,
                     IdColumns* id_columns, WikiLinks* wiki_links) {
  DocumentNames names{.id_columns = id_columns, .wiki_links = wiki_links};
  std::size_t named_bytes = 0;
  UncutDetector detector;
  Background here(1);
  Batches batches(here, {}, [&](const Batch& batch) {
    detector.add(batch.view());
    for (std::size_t d = 0; d < batch.documents(); ++d) {
      std::string_view rest = names.view().substr(named_bytes);
      const std::string name(take_line(rest));
      named_bytes += name.size() + 1;
      visit(name, batch.view().substr(batch.offsets[d], batch.offsets[d + 1] - batch.offsets[d] - 1));
    }
  });
  DocumentReader reader(format, threads, batches, &names);
  try {
    reader.read(paths);
    if (!format.allows_uncut) detector.refuse_uncut(paths);
  } catch (const Enough&) {
    // The start of a corpus does not tell what most of it is written in.
  }
  return std::move(reader.notes);
}

}  // namespace breakeven::datasets
