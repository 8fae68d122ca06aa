#include "impls/tfidf/bench/command.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "datasets/flags.hpp"
#include "datasets/io/input.hpp"
#include "harness/mpi/ranks_tool.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::tfidf {
namespace {

namespace fs = std::filesystem;

/// The line breaks within a document become spaces.
void write_lines(Corpus corpus, const fs::path& path) {
  constexpr std::size_t documents_at_a_time = 16384;
  const Descriptor file = open_file(path, O_WRONLY | O_CREAT);
  std::string text;
  for (std::size_t done = 0; done < corpus.documents; done += documents_at_a_time) {
    const std::uint64_t* offsets = corpus.offsets + done;
    const std::size_t count = std::min(documents_at_a_time, corpus.documents - done);
    text.resize(offsets[count] - offsets[0]);
    const auto is_break = [](char byte) { return byte == '\n' || byte == '\r'; };
    parallel_for(count, 64, [&](std::size_t first, std::size_t some) {
      for (std::size_t d = first; d < first + some; ++d)
        std::ranges::replace_copy_if(corpus[done + d], &text[offsets[d] - offsets[0]], is_break, ' ').out[-1] = '\n';
    });
    write_all(file, bytes_of(text), path);
  }
}

/// Reads a .npy file of version 1.0. SciPy chooses the widths of its numbers, so they are converted.
template <class T>
void read_numbers(const datasets::InputFile& member, HostArray<T>& numbers) {
  const datasets::Stream file = member.open();
  // The header ends with a line feed, and ten bytes of any value start it.
  constexpr std::size_t fixed_bytes = 10;
  const std::string_view start = file->peek(1024);
  const std::string header(start.substr(0, start.find('\n', fixed_bytes) + 1));
  file->skip(header.size());
  const auto convert = [&]<class Stored>(const char* type, Stored /*unused*/) {
    if (header.find(type) == std::string::npos) return;
    std::vector<Stored> part(std::size_t{1} << 16);
    const std::span bytes(reinterpret_cast<char*>(part.data()), part.size() * sizeof(Stored));
    for (std::size_t count = 0; (count = file->fill(bytes) / sizeof(Stored)) > 0;) {
      numbers.resize(numbers.size() + count);
      std::transform(part.begin(), part.begin() + count, numbers.end() - count,
                     [](Stored number) { return static_cast<T>(number); });
    }
  };
  convert("'<i4'", std::int32_t());
  convert("'<i8'", std::int64_t());
  convert("'<f4'", float());
  convert("'<f8'", double());
}

void append_rows(const fs::path& npz, Matrix& matrix) {
  const std::uint64_t entries_before = matrix.entries();
  const std::size_t rows_before = matrix.documents();
  matrix.row_offsets.resize(rows_before);
  Names notes;
  const std::vector<datasets::InputFile> members = datasets::list_input(npz, {}, notes);
  parallel_for(members.size(), 1, [&](std::size_t i, std::size_t) {
    if (members[i].member == "indptr.npy") read_numbers(members[i], matrix.row_offsets);
    if (members[i].member == "indices.npy") read_numbers(members[i], matrix.columns);
    if (members[i].member == "data.npy") read_numbers(members[i], matrix.values);
  });
  for (std::size_t row = rows_before; row < matrix.row_offsets.size(); ++row) matrix.row_offsets[row] += entries_before;
}

}  // namespace

CommandLine command_line_of(const Case& c, const Job& job, const Context& context, const fs::path& output) {
  const fs::path& folder = context.scratch;
  const fs::path lines = folder / fmt::format("lines-{}.txt", job.corpus.documents);
  Names arguments{lines};
  if (c.reads_as_given()) {
    arguments = datasets::InputFlags(datasets::InputFlags::Kind::corpus, c).arguments(context.user_input);
  } else {
    if (!fs::exists(lines)) write_lines(job.corpus, lines);
    if (c.variant->kind != Variant::Kind::peer) arguments.emplace_back("--lines");
  }
  arguments.insert(arguments.end(), {"--out", output});
  if (c.variant->kind == Variant::Kind::peer) {
    write_file(folder / "stop-words.txt", bytes_of(join(english_stop_words(), "\n")));
    arguments.insert(arguments.end(), {"--stop-words", folder / "stop-words.txt"});
  } else {
    arguments.insert(arguments.end(), {"--format", "npz"});
    if (!job.options.stem) arguments.emplace_back("--no-stem");
  }
  return {.arguments = arguments, .work = job.work};
}

Check check_folder(const Job& job, const fs::path& output) {
  Names files = files_in_parts(output, {"tfidf.npz"});
  std::ranges::sort(files);
  if (files.empty()) files = {"tfidf.npz"};
  Matrix matrix;
  for (const std::string& file : files) append_rows(output / file, matrix);
  if (matrix.row_offsets.size() == 0) return Check::wrong("tfidf.npz has no rows");
  std::string terms;
  for (std::size_t column = 0; column < job.expected->terms(); ++column)
    terms.append(job.expected->term(column)).push_back('\n');
  if (read_file(output / "terms.txt") != terms) return Check::wrong("terms.txt does not list the reference's terms");
  return compare_rows(matrix, *job.expected, job.repeats);
}

}  // namespace breakeven::tfidf
