#include "impls/segment/tool/score.hpp"

#include <fmt/format.h>

#include "harness/runtime/error.hpp"

namespace breakeven::segment {

Scorer::Scorer(std::string name, std::string_view gold) : name_(std::move(name)) {
  bool follows_space = true;
  for (Cursor cursor{gold.data(), gold.size(), 0}; cursor.at < gold.size();) {
    const std::size_t start = cursor.at;
    const std::uint32_t character = cursor.next();
    if (character == '\n') line_ends_.push_back(characters_.size());
    if (!is_space(character)) {
      starts_.push_back(follows_space);
      gold_words_ += follows_space ? 1 : 0;
      starts_.resize(characters_.append(gold.substr(start, cursor.at - start)).size());
    }
    follows_space = is_space(character);
  }
  starts_.push_back(true);
  if (gold_words_ == 0) throw InputError(name_ + ": it holds no words");
}

void Scorer::add(std::string_view chunk, const Boundaries& boundaries) {
  // The chunk is matched up to here.
  std::size_t compared = 0;
  for_each_word(boundaries, chunk, 0, chunk.size(), [&](Span span) {
    compared = std::max(compared, span.start);
    const std::size_t start = matched_ - (compared - span.start);
    const std::size_t end = start + span.bytes;
    for (; matched_ < end; ++matched_) {
      if (matched_ == characters_.size()) fail("the text goes on where this file ends");
      if (characters_[matched_] != chunk[compared++])
        fail(fmt::format("the text differs from this file: it has '{}' here", chunk.substr(span.start, span.bytes)));
    }
    ++words_;
    const auto first = starts_.begin() + static_cast<std::ptrdiff_t>(start);
    if (*first && std::find(first + 1, starts_.end(), true) - first == static_cast<std::ptrdiff_t>(span.bytes))
      ++right_;
  });
}

std::string Scorer::unsegmented() const {
  std::string text;
  std::size_t start = 0;
  for (const std::size_t end : line_ends_) text.append(characters_, start, end - start).push_back('\n'), start = end;
  return text.append(characters_, start);
}

std::string Scorer::report() const {
  if (matched_ < characters_.size()) fail("the text ends where this file goes on");
  const auto share = [&](std::uint64_t whole) { return static_cast<double>(right_) / static_cast<double>(whole); };
  return fmt::format("words\t{}\ngold words\t{}\ncorrect\t{}\nrecall\t{:.3f}\nprecision\t{:.3f}\nF\t{:.3f}\n", words_,
                     gold_words_, right_, share(gold_words_), share(words_), 2 * share(words_ + gold_words_));
}

void Scorer::fail(const std::string& cause) const {
  const std::size_t at = std::min(matched_, characters_.size() - 1);
  const auto line = std::upper_bound(line_ends_.begin(), line_ends_.end(), at) - line_ends_.begin() + 1;
  throw InputError(fmt::format("{}:{}: {}; apart from white space, the two must be the same", name_, line, cause));
}

}  // namespace breakeven::segment
