#pragma once

#include "datasets/formats/wiki/site.hpp"
#include "harness/runtime/host/interner.hpp"
#include "harness/runtime/host_array.hpp"

namespace breakeven::datasets {

/// Positions among the documents.
using LinkPairs = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

/// The links among the articles of one or more exports. A link may name a page that comes later, so each is kept as the
/// number of its title until all are read.
class WikiLinks {
 public:
  explicit WikiLinks(int threads);

  /// The links among the first so many articles, through redirects, sorted and without repeats.
  LinkPairs pairs(std::size_t articles) const;

 private:
  friend class ArticleReader;

  /// What a title stands for: an article by its position, or else another title by its number.
  struct Meaning {
    static constexpr std::uint32_t none = UINT32_MAX;
    std::uint32_t article = none;
    std::uint32_t redirect = Interner::empty_number;
  };

  std::uint32_t article_of(std::uint32_t title) const;

  int threads_;
  Interner titles_;
  std::vector<Interner::Writer*> writers_;
  std::vector<Meaning> meanings_;
  /// The titles that the articles link to, and where those of each start.
  HostArray<std::uint32_t> targets_;
  std::vector<std::uint64_t> starts_{0};
};

/// Articles that follow each other in an export.
struct Articles {
  std::vector<std::string_view> titles;
  /// Their words. Each article's end with a line feed, and then `ends` has the text's size.
  std::string text;
  std::vector<std::uint64_t> ends;
};

/// Turns the pages of one export into articles: those of the main namespace that are no redirects.
class ArticleReader {
 public:
  /// `links` may be null. Otherwise it must be for as many threads.
  ArticleReader(int threads, WikiLinks* links) : threads_(threads), links_(links) {}

  void add(const WikiNamespace& space) { site_.add(space); }

  /// The result lasts as long as the pages do, and until the next call.
  std::span<const Articles> read(std::span<const WikiPage> pages);

 private:
  /// The titles that one task has met: for each of its pages, the page's own and then those that it leads to.
  struct Titles {
    struct Page {
      bool is_redirect;
      std::size_t end;
    };
    std::vector<Page> pages;
    std::string text;
    std::vector<std::size_t> ends;
    std::vector<std::uint32_t> numbers;
  };

  void read_page(const WikiPage& page, Articles& articles, Titles& titles,
                 std::vector<std::string_view>& targets) const;
  void number(Titles& titles, Interner::Writer& writer) const;
  void record(const Titles& titles) const;

  int threads_;
  WikiLinks* links_;
  WikiSite site_;
  std::vector<Articles> articles_;
  std::vector<Titles> titles_;
};

}  // namespace breakeven::datasets
