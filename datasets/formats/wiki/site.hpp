#pragma once

#include <map>

#include "datasets/formats/wiki/pages.hpp"

namespace breakeven::datasets {

/// How one wiki spells its titles and names its namespaces.
class WikiSite {
 public:
  void add(const WikiNamespace& space);

  /// Whether the page lies in the main namespace.
  bool is_in_main_namespace(const WikiPage& page) const;

  enum class Target {
    page,
    /// It has a namespace's prefix, so it is no article.
    other_namespace,
    /// It has a short prefix in small letters. Without a label, that is the same article in another language, which
    /// the text does not show. With one, it is another site, such as "doi".
    other_wiki,
    /// A picture or a category, which the text does not show.
    hidden
  };
  Target kind_of(std::string_view target) const;

  /// Appends the title that a link's target stands for: "New York" for "new_York#History".
  void append_title(std::string_view target, std::string& title) const;

 private:
  /// The key of the namespace that the title starts with, or zero.
  int namespace_of(std::string_view title) const;

  static constexpr int file_key = 6;
  static constexpr int category_key = 14;

  /// By their folded names. Every wiki knows these three in English.
  std::map<std::string, int> keys_{{"category", category_key}, {"file", file_key}, {"image", file_key}};
  bool is_case_sensitive_ = false;
};

}  // namespace breakeven::datasets
