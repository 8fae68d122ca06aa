// Asks utf8proc about each character once, and packs the answers into tables that the GPU can read too.
#include "impls/tfidf/core/alphabet.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <bitset>
#include <functional>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string>
#include <unordered_map>

namespace breakeven::tfidf {
namespace {

using Code = utf8proc_int32_t;

constexpr Code code_count = AlphabetView::page_count * AlphabetView::page_size;
// The planes from here on hold ideographs, tags and private characters, none of which composes.
constexpr Code composing_codes = 0x20000;

/// Planes 4 to 13 are empty, and 15 and 16 are private. Leaving them out saves every new process some milliseconds.
bool is_in_used_plane(Code code) {
  const Code plane = code >> 16;
  return plane <= 3 || plane == 14;
}

/// The rule `words` treats these as separators, though each folds to letters, to a mark or to nothing.
bool stands_between_words(Code code) {
  switch (code) {
    case 0x200b:   // the zero width space
    case 0x20e3:   // the keycap, which makes an emoji of a digit
    case 0x2120:   // ℠
    case 0x2122:   // ™, which would make "javatm" of Java™
    case 0x1f16a:  // the raised MC, MD and MR, which are trade mark signs too
    case 0x1f16b:
    case 0x1f16c:
    case 0xfdfa:  // two Arabic ligatures, each of a whole phrase
    case 0xfdfb: return true;
    default: return false;
  }
}

/// The letters, the marks and the decimal digits follow each other in utf8proc's list of categories.
bool is_word_character(Code code) {
  const utf8proc_category_t category = utf8proc_category(code);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ND;
}

bool is_mark(Code code) {
  const utf8proc_category_t category = utf8proc_category(code);
  return category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME;
}

/// The few characters that one character becomes.
struct Parts {
  static constexpr std::size_t most = 18;  // for U+FDFA

  std::array<Code, most> codes;
  std::size_t size;

  Code* begin() { return codes.data(); }
  Code* end() { return codes.data() + size; }
};

Parts decomposed(Code code, int options) {
  Parts parts{{code}, 1};
  if (hangul::is_syllable(code)) return parts;
  const auto size = utf8proc_decompose_char(code, parts.begin(), Parts::most, utf8proc_option_t(options), nullptr);
  parts.size = static_cast<std::size_t>(size);
  if (parts.size > Parts::most) throw std::logic_error("utf8proc cannot decompose character " + std::to_string(code));
  return parts;
}

/// The one character that the parts compose to, or 0 if they stay several.
Code composed(Parts parts) {
  constexpr auto options = utf8proc_option_t(UTF8PROC_COMPOSE | UTF8PROC_STABLE);
  const auto size = static_cast<utf8proc_ssize_t>(parts.size);
  return size == 1 || utf8proc_normalize_utf32(parts.begin(), size, options) == 1 ? parts.codes[0] : 0;
}

/// The numbers follow the marks in utf8proc's list of categories.
constexpr Characters utf8procs_characters{
    [](char32_t code) {
      const utf8proc_category_t category = utf8proc_category(static_cast<Code>(code));
      return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO && !is_mark(static_cast<Code>(code));
    },
    [](char32_t code) { return static_cast<char32_t>(utf8proc_tolower(static_cast<Code>(code))); }};

class Builder {
 public:
  Builder(TokenRule rule, Folding folding, const Characters* characters)
      : rule_(rule), folding_(folding), characters_(characters != nullptr ? *characters : utf8procs_characters) {}

  Alphabet build() && {
    tables_.has_underscore = rule_ == TokenRule::sklearn;
    tables_.case_bit = folding_ == Folding::none ? 0 : 32;
    tables_.compositions.resize(Composition::table_size);
    if (folding_ == Folding::nfkc_casefold) list_compositions();
    tables_.parts = {0};
    nothing_ = add_parts({});
    const std::uint16_t separators = add_page({});
    tables_.pages.assign(AlphabetView::page_count, separators);
    for (Code code = 0; code < code_count; code += AlphabetView::page_size) {
      if (!is_in_used_plane(code)) continue;
      Page page;
      for (Code own = code; Traits & traits : page)
        traits = rule_ == TokenRule::sklearn ? describe_as_sklearn(own++) : describe(own++);
      tables_.pages[code / AlphabetView::page_size] = add_page(page);
    }
    return std::move(tables_);
  }

 private:
  using Page = std::array<Traits, AlphabetView::page_size>;

  /// Returns the page's number. Equal pages are stored once.
  std::uint16_t add_page(const Page& page) {
    const std::string bytes(reinterpret_cast<const char*>(page.data()), sizeof(page));
    const auto [place, is_new] = page_numbers_.try_emplace(bytes, page_numbers_.size());
    if (is_new) tables_.traits.insert(tables_.traits.end(), page.begin(), page.end());
    return place->second;
  }

  /// A character's folding, with accents apart from their letters.
  Parts fold(Code code) const {
    const bool ignores = rule_ == TokenRule::words || folding_ == Folding::nfkc_casefold;
    if (ignores && utf8proc_get_property(code)->ignorable != 0) return {};
    if (folding_ == Folding::none) return {{code}, 1};
    if (folding_ == Folding::lower_case) return {{utf8proc_tolower(code)}, 1};
    return decomposed(code, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
  }

  bool is_in_token(Code code, Parts folded) const {
    if (rule_ == TokenRule::categories) return is_word_character(code);
    return !stands_between_words(code) && (is_word_character(code) || std::ranges::all_of(folded, is_word_character));
  }

  /// A character that its own parts compose to is its last part, added to what the others compose to.
  void list_compositions() {
    for (Code code = 0; code < composing_codes; ++code) {
      may_compose_[code] = may_compose_[code] || hangul::is_vowel(code) || hangul::is_trailing(code);
      if (!is_word_character(code)) continue;
      Parts parts = fold(code);
      if (parts.size < 2 || composed(parts) != code) continue;
      const Code last = parts.codes.at(--parts.size);
      const Composition pair{char32_t(composed(parts)), char32_t(last), char32_t(code)};
      tables_.compositions[Composition::find(tables_.compositions.data(), pair.first, pair.second)] = pair;
      may_compose_.set(last);
    }
  }

  std::uint16_t add_parts(Parts parts) {
    const std::size_t first = tables_.parts.size();
    if (first > UINT16_MAX) throw std::logic_error("utf8proc's foldings outgrow their table");
    tables_.parts.insert(tables_.parts.end(), parts.begin(), parts.end());
    tables_.parts.push_back(0);
    return static_cast<std::uint16_t>(first);
  }

  /// scikit-learn lowers the text first, and then looks for tokens.
  Traits describe_as_sklearn(Code code) const {
    const auto folded = folding_ == Folding::none ? code : static_cast<Code>(characters_.lower(code));
    return characters_.is_word(folded) ? Traits{.shift = folded - code, .flags = Traits::in_token} : Traits{};
  }

  Traits describe(Code code) {
    if (utf8proc_category(code) == UTF8PROC_CATEGORY_CN) return {};
    Parts parts = fold(code);
    if (!is_in_token(code, parts)) return {};
    // A token gives one term, so a letter loses any separator that its folding holds: ŀ folds to l and a middle dot.
    parts.size = std::remove_if(parts.begin(), parts.end(), std::not_fn(is_word_character)) - parts.begin();
    if (parts.size == 0) return {.first_part = nothing_, .flags = Traits::in_token | Traits::unusual};

    std::size_t bytes = 0;
    for (const Code part : parts) bytes += utf8_bytes(part);
    if (bytes > most_room(utf8_bytes(code))) return {};  // only U+FDFA, which folds to four words

    const Code first = parts.codes[0];
    const Code whole = composed(parts);
    const bool composes = first < composing_codes && may_compose_[first];
    Traits traits{.shift = whole == 0 ? 0 : whole - code, .flags = Traits::in_token};
    if (parts.size > 1) traits.first_part = add_parts(parts);
    if (folding_ == Folding::nfkc_casefold) traits.combining_class = utf8proc_get_property(first)->combining_class;
    if (rule_ == TokenRule::words && is_mark(first)) traits.flags |= Traits::needs_base;
    if (composes) traits.flags |= Traits::composes;
    // A starter that composes can only do so with the character just before it, which is quickly checked.
    const bool composes_far = composes && (traits.combining_class != 0 || parts.size > 1);
    if (composes_far || whole == 0 || utf8_bytes(whole) > usual_room(utf8_bytes(code))) traits.flags |= Traits::unusual;
    return traits;
  }

  TokenRule rule_;
  Folding folding_;
  Characters characters_;
  Alphabet tables_;
  std::unordered_map<std::string, std::uint16_t> page_numbers_;
  std::bitset<composing_codes> may_compose_;  ///< which characters can merge with one before them
  std::uint16_t nothing_ = 0;                 ///< where the empty list of parts starts
};

}  // namespace

const Alphabet& alphabet_for(TokenRule rule, Folding folding, const Characters* characters) {
  static std::mutex mutex;
  static std::map<std::tuple<TokenRule, Folding, const Characters*>, Alphabet> built;
  const std::lock_guard lock(mutex);
  const std::tuple key(rule, folding, characters);
  if (!built.contains(key)) built[key] = Builder(rule, folding, characters).build();
  return built.at(key);
}

}  // namespace breakeven::tfidf
