#include "datasets/formats/wiki/articles.hpp"

#include <strings.h>

#include <numeric>

#include "datasets/formats/wiki/markup.hpp"
#include "harness/runtime/parallel.hpp"
#include "harness/runtime/phase.hpp"

namespace breakeven::datasets {
namespace {

const PhaseLabel strip_phase{"tool", "drop markup"};
const PhaseLabel resolve_phase{"tool", "resolve links"};

/// The oldest exports do not mark redirects.
bool is_redirect(const WikiPage& page) {
  constexpr std::string_view word = "#redirect";
  const std::string_view text = page.text.substr(std::min(page.text.find_first_not_of(" \n"), page.text.size()));
  return page.is_redirect ||
         (!page.namespace_key && text.size() > word.size() && strncasecmp(text.data(), word.data(), word.size()) == 0);
}

/// Cuts the pages into tasks of about one size, and returns where those start and the last ends.
std::vector<std::size_t> task_starts(std::span<const WikiPage> pages) {
  constexpr std::size_t task_bytes = std::size_t{128} << 10;
  std::vector<std::size_t> starts{0};
  for (std::size_t i = 0, bytes = 0; i < pages.size(); ++i) {
    bytes += pages[i].text.size();
    if (bytes < task_bytes && i + 1 < pages.size()) continue;
    starts.push_back(i + 1);
    bytes = 0;
  }
  return starts;
}

}  // namespace

WikiLinks::WikiLinks(int threads)
    : threads_(threads), titles_(std::size_t{1} << 31, "the exports name too many titles") {
  for (int thread = 0; thread < threads; ++thread) writers_.push_back(&titles_.add_writer());
}

std::uint32_t WikiLinks::article_of(std::uint32_t title) const {
  constexpr int most_redirects = 8;  // they may lead in a circle
  for (int hops = 0; hops < most_redirects && meanings_[title].redirect != Interner::empty_number; ++hops)
    title = meanings_[title].redirect;
  return meanings_[title].article;
}

LinkPairs WikiLinks::pairs(std::size_t articles) const {
  const Phase phase(resolve_phase);
  constexpr std::size_t articles_a_task = 4096;
  std::vector<LinkPairs> parts(divide_up(articles, articles_a_task));
  const auto resolve = [&](std::size_t first, std::size_t count) {
    LinkPairs& part = parts[first / articles_a_task];
    for (std::size_t source = first; source < first + count; ++source) {
      const std::size_t own = part.size();
      for (std::size_t link = starts_[source]; link < starts_[source + 1]; ++link) {
        const std::uint32_t target = article_of(targets_[link]);
        if (target < articles && target != source) part.emplace_back(source, target);
      }
      std::sort(part.begin() + own, part.end());
      part.erase(std::unique(part.begin() + own, part.end()), part.end());
    }
  };
  parallel_for(articles, articles_a_task, resolve, threads_);
  LinkPairs all;
  all.reserve(std::transform_reduce(parts.begin(), parts.end(), std::size_t{0}, std::plus(), std::ranges::size));
  for (LinkPairs& part : parts) std::ranges::copy(std::exchange(part, {}), std::back_inserter(all));
  return all;
}

std::span<const Articles> ArticleReader::read(std::span<const WikiPage> pages) {
  const Phase phase(strip_phase);
  const std::vector<std::size_t> starts = task_starts(pages);
  const std::size_t tasks = starts.size() - 1;
  articles_.resize(std::max(articles_.size(), tasks));
  titles_.resize(articles_.size());
  std::atomic<std::size_t> taken = 0;
  const auto work = [&](std::size_t thread, std::size_t) {
    std::vector<std::string_view> targets;
    for (std::size_t task = 0; (task = taken++) < tasks;) {
      Articles& articles = articles_[task];
      Titles& titles = titles_[task];
      const auto clear = [](auto&... containers) { (containers.clear(), ...); };
      clear(articles.titles, articles.text, articles.ends, titles.pages, titles.text, titles.ends);
      for (std::size_t i = starts[task]; i < starts[task + 1]; ++i) read_page(pages[i], articles, titles, targets);
      if (links_ != nullptr) number(titles, *links_->writers_[thread]);
    }
  };
  parallel_for(std::min<std::size_t>(threads_, tasks), 1, work, threads_);
  for (std::size_t task = 0; task < tasks && links_ != nullptr; ++task) record(titles_[task]);
  return std::span(articles_).first(tasks);
}

void ArticleReader::read_page(const WikiPage& page, Articles& articles, Titles& titles,
                              std::vector<std::string_view>& targets) const {
  if (!site_.is_in_main_namespace(page)) return;
  const bool redirects = is_redirect(page);
  const std::size_t size = articles.text.size();
  targets.clear();
  if (page.redirect_target)
    targets.push_back(*page.redirect_target);
  else
    strip_markup(page.text, site_, articles.text, targets);
  if (redirects) {
    articles.text.resize(size);
    targets.resize(1);
  } else {
    articles.titles.push_back(page.title);
    articles.ends.push_back(articles.text.append("\n").size());
  }
  if (links_ == nullptr) return;
  targets.insert(targets.begin(), page.title);
  for (const std::string_view target : targets) {
    site_.append_title(target, titles.text);
    titles.ends.push_back(titles.text.size());
  }
  titles.pages.push_back({redirects, titles.ends.size()});
}

void ArticleReader::number(Titles& titles, Interner::Writer& writer) const {
  std::vector<std::string_view> names;
  for (std::size_t start = 0; const std::size_t end : titles.ends) {
    names.emplace_back(titles.text.data() + start, end - start);
    start = end;
  }
  titles.numbers.resize(names.size());
  for (std::size_t done = 0; done < names.size(); done += Interner::largest_batch) {
    const std::size_t count = std::min(Interner::largest_batch, names.size() - done);
    links_->titles_.intern(std::span(names).subspan(done, count), &titles.numbers[done], writer);
  }
}

void ArticleReader::record(const Titles& titles) const {
  links_->meanings_.resize(links_->titles_.size());
  for (std::size_t start = 0; const Titles::Page& page : titles.pages) {
    const std::uint32_t own = titles.numbers[start];
    const std::span targets = std::span(titles.numbers).subspan(start + 1, page.end - start - 1);
    start = page.end;
    // Of two pages with one title, the first counts. A link to a section of its own page has an empty title.
    WikiLinks::Meaning& meaning = links_->meanings_[own];
    const bool is_new = own != Interner::empty_number && meaning.article == WikiLinks::Meaning::none &&
                        meaning.redirect == Interner::empty_number;
    if (page.is_redirect) {
      if (is_new) meaning.redirect = targets.front();
      continue;
    }
    if (is_new) meaning.article = links_->starts_.size() - 1;
    links_->targets_.append(targets);
    links_->starts_.push_back(links_->targets_.size());
  }
}

}  // namespace breakeven::datasets
