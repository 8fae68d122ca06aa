#include "impls/recode/bench/command.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "harness/os/files.hpp"
#include "harness/runtime/parallel.hpp"
#include "harness/runtime/random.hpp"

namespace breakeven::recode {
namespace {

namespace fs = std::filesystem;

/// A name of 5 to 12 letters and a number, such as "kqzvehm 4711". The values' order is unlike their references'.
std::string value_of(std::uint32_t reference) {
  std::uint64_t bits = CounterRandom(0)(reference);
  std::string value(5 + bits % 8, ' ');
  for (char& letter : value) letter = static_cast<char>('a' + (bits /= 26) % 26);
  return value + " " + std::to_string(reference);
}

/// Calls `take` with the lines of the rows from `first` to `end`, in order, a few thousand rows at a time.
void spell_rows(std::size_t first, std::size_t end, const std::function<void(std::size_t, std::string&)>& append,
                const std::function<void(std::string_view)>& take) {
  constexpr std::size_t rows_a_part = 8192;
  constexpr std::size_t parts_a_round = 256;
  for (; first < end; first += rows_a_part * parts_a_round) {
    Names parts(parts_a_round);
    parallel_for(std::min(end - first, rows_a_part * parts_a_round), rows_a_part,
                 [&](std::size_t from, std::size_t count) {
                   for (std::size_t row = from; row < from + count; ++row)
                     append(first + row, parts[from / rows_a_part]);
                 });
    std::ranges::for_each(parts, take);
  }
}

void write_table(Source column, std::size_t first, std::size_t end, const fs::path& path) {
  const Descriptor file = open_file(path, O_WRONLY | O_CREAT);
  const auto write = [&](std::string_view text) { write_all(file, bytes_of(text), path); };
  const auto append = [&](std::size_t row, std::string& text) {
    fmt::format_to(std::back_inserter(text), "{},{},{}\n", row, value_of(column.words[row]),
                   CounterRandom(1).below(10000, row));
  };
  write("id,city,amount\n");
  spell_rows(first, end, append, write);
}

}  // namespace

CommandLine command_line_of(const Job& job, const fs::path& folder, const fs::path& output) {
  const std::size_t rows = job.source.size;
  const fs::path main = folder / fmt::format("main-{}.csv", rows);
  const fs::path delta = folder / fmt::format("delta-{}.csv", rows);
  if (!fs::exists(delta)) {
    write_table(job.source, 0, rows - rows / 10, main);
    write_table(job.source, rows - rows / 10, rows, delta);
  }
  return {.arguments = {main, delta, "--column", "city", "--out", output},
          .work = job.work,
          .input_bytes = fs::file_size(main) + fs::file_size(delta)};
}

Check check_merged(const Job& job, const fs::path& output) {
  const std::span rows(job.source.words, job.source.size);
  std::vector<bool> occurs(job.map.size());
  for (const std::uint32_t reference : rows) occurs[reference] = true;
  std::vector<std::pair<std::string, std::uint32_t>> values;
  for (std::uint32_t reference = 0; reference < occurs.size(); ++reference) {
    if (occurs[reference]) values.emplace_back(value_of(reference), reference);
  }
  std::ranges::sort(values);
  std::vector<std::uint32_t> places(occurs.size());
  std::string dictionary;
  for (std::uint32_t place = 0; const auto& [value, reference] : values) {
    places[reference] = place++;
    dictionary.append(value).push_back('\n');
  }
  if (read_file(output / "dictionary.txt") != dictionary)
    return Check::wrong("dictionary.txt is not the sorted values");

  const MappedFile file(output / "references.txt");
  std::string_view rest(file.as<char>().data(), file.bytes().size());
  bool agrees = true;
  spell_rows(
      0, rows.size(),
      [&](std::size_t row, std::string& text) { text.append(std::to_string(places[rows[row]])).push_back('\n'); },
      [&](std::string_view lines) {
        agrees = agrees && rest.starts_with(lines);
        if (agrees) rest.remove_prefix(lines.size());
      });
  return agrees && rest.empty() ? Check::done() : Check::wrong("references.txt does not give each row's value");
}

}  // namespace breakeven::recode
