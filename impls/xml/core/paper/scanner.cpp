// The paper's two stages, one after the other in one process.
#include <mutex>

#include "harness/runtime/parallel.hpp"
#include "impls/xml/core/backends.hpp"
#include "impls/xml/core/paper/tags.hpp"
#include "impls/xml/core/phases.hpp"

namespace breakeven::xml {
namespace {

/// A copy of an outline without its `hidden` outermost open elements.
Outline innermost_of(const Outline& whole, std::ptrdiff_t hidden) {
  return {whole.cursor,    whole.ends,       {whole.starts.begin() + hidden, whole.starts.end()},
          whole.elements,  whole.attributes, whole.peak - hidden,
          whole.emptied_at};
}

/// Puts such a copy in the place of what it was copied from.
void replace_innermost(Outline& whole, std::ptrdiff_t hidden, Outline innermost) {
  whole.starts.resize(hidden);
  std::ranges::move(innermost.starts, std::back_inserter(whole.starts));
  innermost.starts = std::move(whole.starts);
  innermost.peak += hidden;
  whole = std::move(innermost);
}

class PaperScanner final : public Scanner {
 public:
  explicit PaperScanner(const Options& options)
      : options_(options), check_(options), tag_parser_(make_tag_parser(options)) {}

  bool scan(const Piece& piece, Rules rules, Outline& outline, Tree& tree) override {
    if (!check_.accepts(piece, rules, outline)) return false;
    std::vector<Task> pool;
    std::mutex mutex;
    const std::size_t first_element = tree.elements.size();
    // A flaw may show only in the second stage, so the first works on a copy. That leaves out the open elements which
    // the piece is too short to close, or a deep document would take quadratic time.
    const std::ptrdiff_t in_reach = std::ssize(piece.text) / shortest_end_tag + 1;
    const std::ptrdiff_t hidden = std::max<std::ptrdiff_t>(std::ssize(outline.starts) - in_reach, 0);
    Outline extended = innermost_of(outline, hidden);
    const auto tasks = extract_structure(piece, options_, extended, tree, [&](Task task) {
      const std::scoped_lock lock(mutex);
      pool.push_back(std::move(task));
      return pool.size() - 1;
    });
    if (!tasks) return false;

    std::vector<Details> details(tasks->size());
    parallel_for(
        details.size(), 1,
        [&](std::size_t i, std::size_t) { details[i] = tag_parser_->parse(piece, pool[(*tasks)[i]], i); },
        options_.backend == Backend::cuda ? 1 : options_.thread_count());

    const Phase phase(phases::merge);
    Element* element = tree.elements.data() + first_element;
    for (const Details& each : details) {
      if (!each.is_well_formed()) return false;
      element = add_details(each, element, tree);
      extended.attributes += each.attributes.size();
    }
    replace_innermost(outline, hidden, std::move(extended));
    return true;
  }

 private:
  Options options_;
  FullCheck check_;
  std::unique_ptr<TagParser> tag_parser_;
};

}  // namespace

std::unique_ptr<Scanner> make_paper_scanner(const Options& options) { return std::make_unique<PaperScanner>(options); }

}  // namespace breakeven::xml
