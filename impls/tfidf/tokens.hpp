#pragma once

#include <array>
#include <span>
#include <string_view>

/// The options that decide which words and terms are the same. docs/tfidf.md has the details.
namespace breakeven::tfidf {

/// Which characters make up a token.
enum class TokenRule {
  /// Letters, digits and the marks that follow them, each judged by what it folds to. Invisible characters, such as
  /// the soft hyphen, neither split a token nor make one.
  words,
  /// Any run of Unicode's categories L, M and Nd.
  categories,
  /// scikit-learn's: any run of letters, numbers and underscores, as Python's \w matches them. It takes the folding
  /// `none`, or `lower_case`, which is then Python's str.lower. sklearn_options() has the rest of its defaults.
  sklearn,
};
inline constexpr std::array<std::string_view, 3> token_rule_names{"words", "categories", "sklearn"};

/// Which spellings of a token count as the same.
enum class Folding {
  /// Unicode's NFKC_Casefold: "Straße" becomes "strasse", and "ﬁn" becomes "fin". Accents are composed.
  nfkc_casefold,
  /// Each character's simple lower case, and nothing else: "Straße" becomes "straße".
  lower_case,
  /// A token stays as it was typed.
  none,
};
inline constexpr std::array<std::string_view, 3> folding_names{"nfkc-casefold", "lower-case", "none"};

/// How a character bears on whether a Σ near it ends a word: Unicode's Case_Ignorable, else its Cased, else neither.
enum class Casing { ignorable, cased, uncased };

/// Stands in for utf8proc under the rule `sklearn`, so that a Python program gets its own version of Unicode.
struct Characters {
  bool (*is_word)(char32_t code);
  char32_t (*lower)(char32_t code);
  Casing (*casing)(char32_t code);
};

/// A term is a run of `least` to `most` of a document's words, joined by spaces. Stop words are dropped first.
struct Ngrams {
  static constexpr std::size_t longest = 8;

  std::size_t least = 1;
  std::size_t most = 1;

  bool operator==(const Ngrams&) const = default;
};

/// Rewrites Σ and İ in place, so that each character's simple lower case then gives the tokens that Python's str.lower
/// would. Under the rule `sklearn`, an engine does this to a copy of any text that has them. Calling it first spares
/// that.
void settle_case(std::span<char> document, const Characters* characters = nullptr);

}  // namespace breakeven::tfidf
