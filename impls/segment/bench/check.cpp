#include "impls/segment/bench/check.hpp"

#include <fmt/format.h>

#include <mutex>
#include <sstream>
#include <unordered_set>

#include "harness/runtime/parallel.hpp"

namespace breakeven::segment {

Reference::Reference(const Dictionary& dictionary, Rules rules, Texts texts, std::size_t repeats)
    : dictionary_(dictionary), texts_(texts) {
  const std::size_t once = texts.ends.size() / repeats;
  const auto threads = static_cast<std::size_t>(usable_threads());
  const Options options{.backend = Backend::omp, .rules = rules, .paper = {.batch_texts = 4}};
  boundaries_ = std::move(PaperEngine(dictionary, options).segment(texts));

  Tally tally(dictionary);
  std::mutex mutex;
  parallel_for(once, divide_up(once, threads), [&](std::size_t first, std::size_t count) {
    Counts counts;
    for (std::size_t text = first; text < first + count; ++text) add_counts(text, counts);
    const std::lock_guard lock(mutex);
    for (const auto& [word, times] : counts) tally.add(word, times * repeats);
  });
  counts_ = tally.sorted();
  for (const WordCount& word : counts_) words_ += word.count;
}

void Reference::add_counts(std::size_t text, Counts& counts) const {
  for_each_word(boundaries_, texts_.bytes, text == 0 ? 0 : texts_.ends[text - 1], texts_.ends[text],
                [&](Span span) { ++counts[texts_.bytes.substr(span.start, span.bytes)]; });
}

Check Reference::judge(const Boundaries& boundaries) const {
  const Boundaries& expected = boundaries_;
  if (boundaries.bits.size() != expected.bits.size()) return Check::wrong("the bitmap has another size than the text");
  if (const auto [got, wanted] = std::mismatch(boundaries.bits.begin(), boundaries.bits.end(), expected.bits.begin());
      got != boundaries.bits.end()) {
    const int bit = std::countr_zero(*got ^ *wanted);
    return Check::wrong(fmt::format("a boundary at byte {} is {}", (got - boundaries.bits.begin()) * 64 + bit,
                                    (*got >> bit & 1) != 0 ? "too many" : "missing"));
  }
  const auto [got, wanted] =
      std::mismatch(boundaries.matches.begin(), boundaries.matches.end(), expected.matches.begin(),
                    expected.matches.end(), [](Match a, Match b) { return a.start == b.start && a.bytes == b.bytes; });
  if (got == boundaries.matches.end() && wanted == expected.matches.end()) return Check::done();
  return Check::wrong(fmt::format("match {} differs, of {} where {} are expected", got - boundaries.matches.begin(),
                                  boundaries.matches.size(), expected.matches.size()));
}

Check Reference::judge(const std::vector<WordCount>& counts) const {
  const auto [got, wanted] = std::mismatch(counts.begin(), counts.end(), counts_.begin(), counts_.end());
  if (got == counts.end() && wanted == counts_.end()) return Check::done();
  const auto describe = [](auto entry, auto end) {
    return entry == end ? "nothing" : fmt::format("'{:.40}' {} times", entry->word, entry->count);
  };
  return Check::wrong(fmt::format("place {} of the counts has {}, not {}", got - counts.begin() + 1,
                                  describe(got, counts.end()), describe(wanted, counts_.end())));
}

Check Reference::judge(const TextCounts& counts) const {
  if (counts.size() != texts_.ends.size()) return Check::wrong("the counts are for another number of texts");
  std::vector<char> is_right(counts.size());
  parallel_for(counts.size(), 4, [&](std::size_t first, std::size_t count) {
    for (std::size_t text = first; text < first + count; ++text) {
      Counts expected;
      add_counts(text, expected);
      const auto is_expected = [&](TermCount term) {
        return term.count > 0 && std::exchange(expected[term.word], 0) == term.count;
      };
      is_right[text] = static_cast<char>(counts[text].size() == expected.size() &&
                                         std::all_of(counts[text].begin(), counts[text].end(), is_expected));
    }
  });
  const auto wrong = std::find(is_right.begin(), is_right.end(), 0);
  return wrong == is_right.end()
             ? Check::done()
             : Check::wrong(fmt::format("the counts of text {} differ", wrong - is_right.begin() + 1));
}

Check Reference::judge_printed(std::string_view printed) const {
  constexpr std::size_t texts_at_a_time = 4096;
  const auto spell = [&](std::size_t text, std::string& lines) {
    for (std::size_t start = text == 0 ? 0 : texts_.ends[text - 1], end = 0; start < texts_.ends[text];
         start = end + 1) {
      end = texts_.bytes.find('\n', start);
      const std::size_t before = lines.size();
      for_each_word(boundaries_, texts_.bytes, start, end, [&](Span span) {
        lines.append(lines.size() > before ? " " : "").append(texts_.bytes.substr(span.start, span.bytes));
      });
      lines += '\n';
    }
  };
  for (std::size_t done = 0; done < texts_.ends.size(); done += texts_at_a_time) {
    std::vector<std::string> expected(std::min(texts_at_a_time, texts_.ends.size() - done));
    parallel_for(expected.size(), 1, [&](std::size_t i, std::size_t) { spell(done + i, expected[i]); });
    for (std::size_t i = 0; i < expected.size(); ++i) {
      if (!printed.starts_with(expected[i]))
        return Check::wrong(fmt::format("the words of text {} differ", done + i + 1));
      printed.remove_prefix(expected[i].size());
    }
  }
  return printed.empty() ? Check::done() : Check::wrong("it prints more than the words of the texts");
}

Check Reference::judge_plausible(const Boundaries& boundaries) const {
  const std::string_view text = texts_.bytes;
  if (boundaries.bits.size() != boundaries_.bits.size() || boundaries.next_start(0, text.size()) != 0)
    return Check::wrong("the words do not cover the text");
  std::unordered_set<std::string_view> known;
  for (std::size_t i = 0; i < dictionary_.size(); ++i) known.insert(dictionary_[i]);
  std::uint64_t words = 0;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end, ++words) {
    end = boundaries.next_start(start + 1, text.size());
    const std::string_view word = text.substr(start, end - start);
    const std::size_t characters = word.size() - std::ranges::count_if(word, is_continuation);
    if (is_continuation(word[0]) || !(characters == 1 || characters == word.size() || known.contains(word)))
      return Check::wrong(fmt::format("the word at byte {} is not in the dictionary", start));
  }
  // Without a bound on the number of words, a peer that ignored the dictionary would pass.
  std::uint64_t expected = 0;
  for (const std::uint64_t bits : boundaries_.bits) expected += std::popcount(bits);
  if (words <= expected + expected / 5 + 10) return Check::done();
  return Check::wrong(fmt::format("it cuts the text into {} pieces, where longest match has {}", words, expected));
}

void poison(Boundaries& boundaries) {
  std::fill(boundaries.bits.begin(), boundaries.bits.end(), ~std::uint64_t{0});
  std::fill(boundaries.matches.begin(), boundaries.matches.end(), Match{});
}

void poison(Tally& tally) {
  std::fill(tally.counts.begin(), tally.counts.end(), 1);
  tally.add(" ", 1);
}

void poison(TextCounts& counts) {
  for (std::vector<TermCount>& text : counts) text.assign(1, {" ", 1});
}

void write_output(const Boundaries& boundaries, const std::filesystem::path& path) {
  using datasets::tensor_of;
  datasets::write_scratch_tensors(path,
                                  {{"bits", tensor_of(boundaries.bits)}, {"matches", tensor_of(boundaries.matches)}});
}

void write_output(const Tally& tally, const std::filesystem::path& path) {
  std::string lines;
  std::vector<std::uint64_t> counts;
  for (const auto& [word, count] : tally.sorted()) {
    lines.append(word).push_back('\n');
    counts.push_back(count);
  }
  datasets::write_scratch_tensors(path,
                                  {{"words", datasets::tensor_of(lines)}, {"counts", datasets::tensor_of(counts)}});
}

Boundaries read_boundaries(const datasets::MappedTensors& output) {
  Boundaries boundaries;
  output.copy_to("bits", boundaries.bits);
  output.copy_to("matches", boundaries.matches);
  return boundaries;
}

std::vector<WordCount> read_counts(const datasets::MappedTensors& output) {
  std::string text;
  output.copy_to("words", text);
  std::istringstream lines(text);
  std::vector<WordCount> counts;
  for (const std::uint64_t count : output.view<std::uint64_t>("counts"))
    std::getline(lines, counts.emplace_back(WordCount{.count = count}).word);
  return counts;
}

}  // namespace breakeven::segment
