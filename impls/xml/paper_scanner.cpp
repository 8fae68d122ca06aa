// The paper's two stages, one after the other in one process.
#include <mutex>

#include "harness/runtime/parallel.hpp"
#include "impls/xml/backends.hpp"
#include "impls/xml/paper_tags.hpp"
#include "impls/xml/phases.hpp"

namespace breakeven::xml {
namespace {

class PaperScanner final : public Scanner {
 public:
  explicit PaperScanner(const Options& options)
      : options_(options), check_(options), tag_parser_(make_tag_parser(options)) {}

  bool scan(const Piece& piece, Rules rules, Outline& outline, Tree& tree) override {
    if (!check_.accepts(piece, rules, outline)) return false;
    std::vector<Task> pool;
    std::mutex mutex;
    const std::size_t first_element = tree.elements.size();
    // A flaw may show only in the second stage.
    Outline extended = outline;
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
      if (!each.is_sound()) return false;
      element = add_details(each, element, tree);
      extended.attributes += each.attributes.size();
    }
    outline = std::move(extended);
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
