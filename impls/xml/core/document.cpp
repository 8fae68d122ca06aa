#include "impls/xml/core/document.hpp"

#include "impls/xml/core/reference.hpp"

namespace breakeven::xml {

void Document::open(const Piece& piece, Tree& tree) {
  read_markup(piece, rules, outline, &tree);
  if (!outline.starts.empty()) root_ = outline.starts.front();
}

void Document::add(const Piece& piece, Scanner& scanner, Tree& tree) {
  if (outline.elements == 0) open(piece, tree);
  if (outline.starts.empty()) return add_epilog(piece);
  const bool is_well_formed = scanner.scan(piece, rules, outline, tree);
  if (is_well_formed && !outline.emptied_at) return;
  if (!is_well_formed) {
    tree.elements.resize(outline.elements - tree.first_element);
    tree.attributes.resize(outline.attributes - tree.first_attribute);
  }
  rewind_to_epilog();
  read_sequentially(piece, rules, outline, &tree);
  if (!is_well_formed) throw std::logic_error("a scanner rejected a piece that the reference accepts");
}

void Document::rewind_to_epilog() {
  if (!outline.emptied_at) return;
  outline.cursor = {*std::exchange(outline.emptied_at, std::nullopt)};
  outline.starts = {root_};
  outline.ends.clear();
}

void Document::add_epilog(const Piece& piece) { read_sequentially(piece, rules, outline, nullptr); }

Summary Document::finish() const {
  check_complete(outline);
  return {outline.elements, outline.attributes, static_cast<std::uint64_t>(outline.peak)};
}

}  // namespace breakeven::xml
