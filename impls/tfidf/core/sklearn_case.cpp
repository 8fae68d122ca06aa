// Python's str.lower differs from each character's simple lower case in two characters, whose replacements are as long
// as they are. So they are replaced in the text, and the tokenizers need not know of them.
#include "impls/tfidf/core/sklearn_case.hpp"

#include <utf8proc.h>

#include <atomic>
#include <cstring>

#include "harness/runtime/names.hpp"
#include "harness/runtime/parallel.hpp"
#include "harness/runtime/utf8.hpp"
#include "impls/tfidf/tokens.hpp"

namespace breakeven::tfidf {
namespace {

constexpr std::string_view capital_sigma = "Σ";
constexpr std::string_view dotted_capital_i = "İ";

/// Returns the place of a character of two bytes. The second is searched for, as a whole script shares the first.
std::size_t find_pair(std::string_view text, std::string_view pair, std::size_t from) {
  for (std::size_t at = text.find(pair[1], from + 1); at != std::string_view::npos; at = text.find(pair[1], at + 1)) {
    if (text[at - 1] == pair[0]) return at - 1;
  }
  return std::string_view::npos;
}

/// Unicode's property Case_Ignorable: marks and modifiers, and the apostrophes, dots and colons that words may hold.
bool is_case_ignorable(utf8proc_int32_t code) {
  constexpr std::u32string_view within_words =
      U"'.:\u00b7\u0387\u055f\u05f4\u2018\u2019\u2024\u2027\ufe13\ufe52\ufe55\uff07\uff0e\uff1a";
  constexpr std::array categories{UTF8PROC_CATEGORY_MN, UTF8PROC_CATEGORY_ME, UTF8PROC_CATEGORY_CF,
                                  UTF8PROC_CATEGORY_LM, UTF8PROC_CATEGORY_SK};
  return contains(categories, utf8proc_category(code)) || contains(within_words, static_cast<char32_t>(code));
}

/// Unicode's property Cased, for a character that is not case-ignorable.
bool is_cased(utf8proc_int32_t code) {
  // The ordinal indicators, Roman numerals, and letters in circles and squares.
  constexpr std::array<std::pair<int, int>, 7> others{{{0xaa, 0xaa},
                                                       {0xba, 0xba},
                                                       {0x2160, 0x217f},
                                                       {0x24b6, 0x24e9},
                                                       {0x1f130, 0x1f149},
                                                       {0x1f150, 0x1f169},
                                                       {0x1f170, 0x1f189}}};
  const utf8proc_category_t category = utf8proc_category(code);
  return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT) ||
         std::ranges::any_of(others, [&](auto range) { return code >= range.first && code <= range.second; });
}

/// Returns the character at the start of `text` and removes it. A byte that is not UTF-8 counts as a space.
utf8proc_int32_t take_first(std::string_view& text) {
  utf8proc_int32_t code = 0;
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  text.remove_prefix(size > 0 ? size : 1);
  return size > 0 ? code : ' ';
}

utf8proc_int32_t take_last(std::string_view& text) {
  constexpr std::size_t longest_character = 4;
  std::size_t size = 1;
  while (size < std::min(longest_character, text.size()) && is_continuation(text[text.size() - size])) ++size;
  std::string_view last = text.substr(text.size() - size);
  text.remove_suffix(size);
  const utf8proc_int32_t code = take_first(last);
  return last.empty() ? code : ' ';
}

Casing casing_of(utf8proc_int32_t code, const Characters* characters) {
  if (characters != nullptr) return characters->casing(code);
  return is_case_ignorable(code) ? Casing::ignorable : is_cased(code) ? Casing::cased : Casing::uncased;
}

bool meets_cased(std::string_view text, utf8proc_int32_t (*take)(std::string_view&), const Characters* characters) {
  while (!text.empty()) {
    if (const Casing casing = casing_of(take(text), characters); casing != Casing::ignorable)
      return casing == Casing::cased;
  }
  return false;
}

}  // namespace

void settle_case(std::span<char> document, const Characters* characters) {
  const std::string_view text(document.data(), document.size());
  for (std::size_t at = 0; (at = find_pair(text, capital_sigma, at)) != std::string_view::npos;) {
    const bool is_final = meets_cased(text.substr(0, at), take_last, characters) &&
                          !meets_cased(text.substr(at + 2), take_first, characters);
    std::memcpy(&document[at], is_final ? "ς" : "σ", 2);
  }
  // This one becomes i and a combining dot, which is in no token. It goes second, as a sigma looks past such a dot.
  for (std::size_t at = 0; (at = find_pair(text, dotted_capital_i, at)) != std::string_view::npos;) {
    document[at] = 'i';
    document[at + 1] = ' ';
  }
}

Corpus CaseSettler::settle(Corpus corpus, const Characters* characters, int threads) {
  constexpr std::size_t piece_bytes = std::size_t{256} << 10;
  const std::string_view text(corpus.text + corpus.offsets[0], corpus.bytes());
  std::atomic<bool> is_needed = false;
  const auto search = [&](std::size_t first, std::size_t count) {
    const std::string_view piece = text.substr(first, count + 1);
    for (const std::string_view pair : {capital_sigma, dotted_capital_i}) {
      if (!is_needed && find_pair(piece, pair, 0) != std::string_view::npos) is_needed = true;
    }
  };
  parallel_for(text.size(), piece_bytes, search, threads);
  if (!is_needed) return corpus;

  text_.resize(text.size());
  offsets_.resize(corpus.documents + 1);
  for (std::size_t d = 0; d <= corpus.documents; ++d) offsets_[d] = corpus.offsets[d] - corpus.offsets[0];
  const auto copy = [&](std::size_t first, std::size_t count) {
    for (std::size_t d = first; d < first + count; ++d)
      settle_case({text_.data() + offsets_[d], corpus[d].copy(text_.data() + offsets_[d], corpus[d].size())},
                  characters);
  };
  parallel_for(corpus.documents, std::max<std::size_t>(1, corpus.documents * piece_bytes / text.size()), copy, threads);
  return {text_.data(), offsets_.data(), corpus.documents};
}

}  // namespace breakeven::tfidf
