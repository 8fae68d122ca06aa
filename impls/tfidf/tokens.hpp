#pragma once

#include <array>
#include <string_view>

/// The two options that decide which words are the same. docs/tfidf.md has the details.
namespace breakeven::tfidf {

/// Which characters make up a token.
enum class TokenRule {
  /// Letters, digits and the marks that follow them, each judged by what it folds to. Invisible characters, such as
  /// the soft hyphen, neither split a token nor make one.
  words,
  /// Any run of Unicode's categories L, M and Nd.
  categories,
};
inline constexpr std::array<std::string_view, 2> token_rule_names{"words", "categories"};

/// Which spellings of a token count as the same.
enum class Folding {
  /// Unicode's NFKC_Casefold: "Straße" becomes "strasse", and "ﬁn" becomes "fin". Accents are composed.
  nfkc_casefold,
  /// Each character's simple lower case, and nothing else: "Straße" becomes "straße".
  lower_case,
};
inline constexpr std::array<std::string_view, 2> folding_names{"nfkc-casefold", "lower-case"};

}  // namespace breakeven::tfidf
