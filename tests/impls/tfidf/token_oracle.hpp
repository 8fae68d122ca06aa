#pragma once

#include <utf8proc.h>

#include <cstdlib>
#include <memory>

#include "impls/tfidf/tfidf.hpp"

/// The token rules and foldings as docs/tfidf.md states them. utf8proc normalises each whole token, so none of the
/// engines' tables, sorting or composing is used.
namespace breakeven::tfidf::oracle {

/// A byte that is not UTF-8 becomes a space.
inline std::u32string decoded(std::string_view text) {
  std::u32string codes;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
    codes.push_back(size > 0 ? code : ' ');
    text.remove_prefix(size > 0 ? size : 1);
  }
  return codes;
}

inline std::string encoded(std::u32string_view codes) {
  std::string text;
  for (const char32_t code : codes) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data()));
  }
  return text;
}

/// Applies a function such as utf8proc_NFC.
inline std::u32string mapped(std::u32string_view codes, decltype(&utf8proc_NFC) map) {
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> result(
      map(reinterpret_cast<const utf8proc_uint8_t*>(encoded(codes).c_str())), std::free);
  return decoded(reinterpret_cast<const char*>(result.get()));
}

inline std::string_view category_of(char32_t code) {
  return utf8proc_category_string(static_cast<utf8proc_int32_t>(code));
}
inline bool is_mark(char32_t code) { return category_of(code).starts_with('M'); }
inline bool is_word(char32_t code) {
  return category_of(code).starts_with('L') || is_mark(code) || category_of(code) == "Nd";
}

inline std::u32string folded(char32_t code, const Options& options) {
  if (options.folding == Folding::none)
    return options.tokens == TokenRule::words && mapped({&code, 1}, utf8proc_NFKC_Casefold).empty() && code != 0
               ? U""
               : std::u32string{code};
  if (code < 0x80) return {static_cast<char32_t>(utf8proc_tolower(static_cast<utf8proc_int32_t>(code)))};
  std::u32string whole = mapped({&code, 1}, utf8proc_NFKC_Casefold);
  if (options.folding == Folding::nfkc_casefold || (whole.empty() && options.tokens == TokenRule::words)) return whole;
  return {static_cast<char32_t>(utf8proc_tolower(static_cast<utf8proc_int32_t>(code)))};
}

/// For text without Σ and İ, which the tests in Python compare with scikit-learn itself.
inline Names sklearn_tokens_of(const std::string& text, const Options& options) {
  Names tokens(1);
  for (char32_t code : decoded(text)) {
    if (options.folding == Folding::lower_case) code = utf8proc_tolower(static_cast<utf8proc_int32_t>(code));
    if (code == '_' || category_of(code).starts_with('L') || category_of(code).starts_with('N')) {
      tokens.back() += encoded({&code, 1});
    } else {
      tokens.emplace_back();
    }
  }
  std::erase(tokens, "");
  return tokens;
}

inline Names tokens_of(const std::string& text, const Options& options) {
  if (options.tokens == TokenRule::sklearn) return sklearn_tokens_of(text, options);
  constexpr std::u32string_view signs = U"\u200b\u20e3℠™🅪🅫🅬\ufdfa\ufdfb";
  const bool as_words = options.tokens == TokenRule::words;
  Names tokens;
  std::u32string token;
  for (const char32_t code : decoded(text + ' ')) {
    const std::u32string parts = folded(code, options);
    const bool is_inside =
        as_words ? !contains(signs, code) && (is_word(code) || std::ranges::all_of(parts, is_word)) : is_word(code);
    if (is_inside) {
      for (const char32_t part : parts) {
        if (is_word(part) && !(as_words && token.empty() && is_mark(part))) token += part;
      }
    } else if (!token.empty()) {
      tokens.push_back(encoded(options.folding == Folding::nfkc_casefold ? mapped(token, utf8proc_NFC) : token));
      token.clear();
    }
  }
  return tokens;
}

}  // namespace breakeven::tfidf::oracle
