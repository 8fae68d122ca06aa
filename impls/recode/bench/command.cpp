#include "impls/recode/bench/command.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "datasets/flags.hpp"
#include "harness/os/files.hpp"
#include "harness/runtime/random.hpp"
#include "harness/runtime/system.hpp"
#include "harness/tool/text_output.hpp"
#include "impls/recode/bench/data.hpp"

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

void write_table(Source column, std::size_t first, std::size_t end, const fs::path& path) {
  const Descriptor file = open_file(path, O_WRONLY | O_CREAT);
  const auto write = [&](std::string_view text) { write_all(file, bytes_of(text), path); };
  write("id,city,amount\n");
  write_items(write, end - first, usable_threads(), [&](std::size_t from, std::size_t to, std::string& text) {
    for (std::size_t row = first + from; row < first + to; ++row) {
      fmt::format_to(std::back_inserter(text), "{},{},{}\n", row, value_of(column.words[row]),
                     CounterRandom(1).below(10000, row));
    }
  });
}

/// Takes a line for each row off the front of `rest`. Returns false if one is not that row's reference.
template <class ReferenceOf>
bool skip_references(std::string_view& rest, std::size_t rows, const ReferenceOf& reference_of) {
  bool agrees = true;
  const auto compare = [&](std::string_view lines) {
    agrees = agrees && rest.starts_with(lines);
    if (agrees) rest.remove_prefix(lines.size());
  };
  write_items(compare, rows, usable_threads(), [&](std::size_t first, std::size_t end, std::string& text) {
    for (std::size_t row = first; row < end; ++row) text.append(std::to_string(reference_of(row))).push_back('\n');
  });
  return agrees;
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
  const bool agrees = skip_references(rest, rows.size(), [&](std::size_t row) { return places[rows[row]]; });
  return agrees && rest.empty() ? Check::done() : Check::wrong("references.txt does not give each row's value");
}

CommandLine command_line_on_given(const Case& c, const Job& job, const Context& context, const fs::path& output) {
  Names arguments = datasets::InputFlags(datasets::InputFlags::Kind::column, c).arguments(context.user_input);
  if (is_raw(context)) {
    write_file(context.scratch / "given-map.u32", std::as_bytes(job.map));
    arguments.insert(arguments.end(), {"--map", context.scratch / "given-map.u32"});
  }
  arguments.insert(arguments.end(), {"--out", output});
  return {.arguments = arguments, .work = job.work};
}

Check check_given(const Job& job, const Context& context, const fs::path& output) {
  const std::span expected(job.expected.words, job.expected.size);
  if (is_raw(context)) {
    const bool agrees = std::ranges::equal(MappedFile(output).as<std::uint32_t>(), expected);
    return agrees ? Check::done() : Check::wrong("the recoded column is not the reference's");
  }
  // The case's column lacks the table's last tenth, but its new references are places among all of the table's values.
  const MappedFile file(output / "references.txt");
  std::string_view rest(file.as<char>().data(), file.bytes().size());
  const auto rows = static_cast<std::size_t>(std::ranges::count(rest, '\n'));
  const bool agrees = rows - rows / 10 == expected.size() &&
                      skip_references(rest, rows - rows / 10, [&](std::size_t row) { return expected[row]; });
  return agrees ? Check::done() : Check::wrong("references.txt does not give each row's value");
}

}  // namespace breakeven::recode
