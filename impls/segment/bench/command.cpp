#include "impls/segment/bench/command.hpp"

#include <fmt/format.h>

#include <charconv>

#include "datasets/flags.hpp"
#include "datasets/io/text_reader.hpp"
#include "harness/measure/ranks.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::segment {
namespace {

namespace fs = std::filesystem;

std::vector<WordCount> parse_counts(std::string_view printed) {
  std::vector<WordCount> counts;
  while (!printed.empty()) {
    const std::string_view line = datasets::take_line(printed);
    const std::size_t tab = line.find('\t');
    WordCount& entry = counts.emplace_back(WordCount{.word = std::string(line.substr(0, tab))});
    std::from_chars(line.data() + (tab + 1), line.end(), entry.count);
  }
  return counts;
}

/// Finds the printed words in the text, in order. Each character between two of them counts as a piece.
std::optional<Boundaries> locate_words(std::string_view printed, std::string_view text) {
  Boundaries boundaries;
  boundaries.bits.resize(divide_up(text.size(), std::size_t{64}));
  std::ranges::fill(boundaries.bits, 0);
  std::size_t at = 0;
  const auto cut_up_to = [&](std::size_t end) {
    for (; at < end; ++at) boundaries.bits[at / 64] |= std::uint64_t{!is_continuation(text[at])} << at % 64;
  };
  for (std::size_t start = 0, end = 0; start < printed.size(); start = end + 1) {
    end = std::min(printed.find_first_of(" \n", start), printed.size());
    if (end == start) continue;
    const std::size_t found = text.find(printed.substr(start, end - start), at);
    if (found == std::string_view::npos) return std::nullopt;
    cut_up_to(found + 1);
    at = found + end - start;
  }
  cut_up_to(text.size());
  return boundaries;
}

}  // namespace

CommandLine command_line_of(const Case& c, const Job& job, const Context& context) {
  const fs::path& folder = context.scratch;
  const fs::path text = folder / fmt::format("text-{}.txt", job.texts.ends.size());
  Names arguments{text};
  if (c.reads_as_given()) {
    arguments = datasets::InputFlags(datasets::InputFlags::Kind::text, c).arguments(context.user_input);
  } else if (!fs::exists(text)) {
    write_file(text, bytes_of(job.texts.bytes));
  }
  write_file(folder / "dictionary.txt", bytes_of(job.dictionary->lines()));
  arguments.insert(arguments.end(), {"--dict", folder / "dictionary.txt"});
  if (c.word("match") != "longest") arguments.insert(arguments.end(), {"--match", c.word("match")});
  if (job.options.rules.dictionary_only) arguments.emplace_back("--dictionary-only");
  if (job.counts) arguments.emplace_back("--count");
  return {.arguments = arguments, .prints = true, .work = job.work};
}

Check check_printed(const Case& c, const Job& job, const fs::path& output) {
  const MappedFile file(output);
  const std::string_view printed(file.as<char>().data(), file.bytes().size());
  if (job.counts) {
    std::vector<WordCount> counts = parse_counts(printed);
    for (WordCount& entry : counts) entry.count = entry.count % copies_of(c) == 0 ? entry.count / copies_of(c) : 0;
    return job.reference->judge(counts);
  }
  if (c.variant->kind != Variant::Kind::peer) return job.reference->judge_printed(printed);
  const std::optional<Boundaries> boundaries = locate_words(printed, job.texts.bytes);
  return boundaries ? job.reference->judge_plausible(*boundaries) : Check::wrong("it prints words that the text lacks");
}

}  // namespace breakeven::segment
