#include "impls/tfidf/alphabet.hpp"

#include <utf8proc.h>

#include <array>
#include <map>
#include <vector>

namespace breakeven::tfidf {
namespace {

std::int32_t shift_of(std::int32_t code) {
  const utf8proc_category_t category = utf8proc_category(code);
  // The letters, the marks and the decimal digits follow each other in utf8proc's list.
  const bool in_token = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ND;
  return in_token ? utf8proc_tolower(code) - code : Alphabet::separates;
}

struct Storage {
  Storage() {
    using Page = std::array<std::int32_t, Alphabet::page_size>;
    std::map<Page, std::uint16_t> distinct;
    for (std::int32_t code = 0; pages.size() < Alphabet::page_count;) {
      Page page{};
      for (std::int32_t& shift : page) shift = shift_of(code++);
      const auto [place, is_new] = distinct.try_emplace(page, distinct.size());
      if (is_new) shifts.insert(shifts.end(), page.begin(), page.end());
      pages.push_back(place->second);
    }
  }

  std::vector<std::uint16_t> pages;
  std::vector<std::int32_t> shifts;
};

}  // namespace

const AlphabetTables& unicode() {
  static const Storage storage;
  static const AlphabetTables tables{storage.pages, storage.shifts};
  return tables;
}

}  // namespace breakeven::tfidf
