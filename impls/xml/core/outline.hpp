#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "impls/xml/core/syntax/sections.hpp"
#include "impls/xml/core/syntax/tag.hpp"
#include "impls/xml/piece.hpp"

namespace breakeven::xml {

inline ByteReader reader_of(const Piece& piece) { return {piece.text.data(), piece.text.size()}; }

/// The name that starts at `at`, which counts within the piece.
inline std::string_view name_at(const Piece& piece, std::size_t at) {
  return piece.text.substr(at, reader_of(piece).name_end(at) - at);
}

/// What a parse demands of a document's body.
struct Rules {
  /// The full check, of all that XML demands. Without it, tags must only be readable, and match.
  bool checks = true;
  /// The document has declarations that were not read, so an unknown entity is no fault.
  bool keeps_unknown_entities = false;
};

/// Where reading goes on, as an offset into the document.
struct Cursor {
  std::uint64_t at = 0;
  Inside inside = Inside::content;
};

/// A start or end tag whose partner lies outside the stretch of text that has been read.
struct UnresolvedTag {
  std::uint64_t offset;
  std::string name;
  /// For a start tag, the id of its element.
  std::uint64_t id = 0;
};

/// All that a stretch of text has to tell its neighbours: the paper's unresolved tags, and its counts. The outline of
/// everything read so far is the state of a parse.
struct Outline {
  Cursor cursor;
  /// End tags of elements that opened before the stretch.
  std::vector<UnresolvedTag> ends;
  /// Elements that it leaves open, outermost first.
  std::vector<UnresolvedTag> starts;
  std::uint64_t elements = 0;
  std::uint64_t attributes = 0;
  /// The greatest depth, counted from that at its start.
  std::int64_t peak = 0;
  /// The first end tag of an appended stretch that left nothing open. In a document, that is the root's.
  std::optional<std::uint64_t> emptied_at;

  std::int64_t depth() const { return std::ssize(starts) - std::ssize(ends); }

  /// The parent of an element that follows this stretch and `closed` more end tags. A parent that lies before the
  /// stretch is not known, and is given as ~N, where N counts the unresolved end tags before the child. So in the
  /// stretch `<a/></p><b/>`, the parent of `a` is ~0 and that of `b` is ~1.
  std::uint64_t parent_after(std::uint64_t closed) const {
    return closed < starts.size() ? starts[starts.size() - 1 - closed].id : ~(ends.size() + closed - starts.size());
  }

  /// Extends this outline by that of the next stretch. Returns false, and changes nothing, if an end tag does not
  /// match.
  bool append(const Outline& next);
};

/// A stretch that is parsed by itself numbers its elements and attributes from 0. This turns those ids into the
/// document's, given the outline of all text before the stretch.
class Renumbering {
 public:
  Renumbering() = default;
  Renumbering(const Outline& before, const Outline& stretch);

  std::uint64_t parent(std::uint64_t own) const {
    return static_cast<std::int64_t>(own) < 0 ? outer_[~own] : own + first_element;
  }

  Element operator()(Element element) const {
    element.parent = parent(element.parent);
    element.first_attribute += first_attribute;
    return element;
  }

  std::uint64_t first_element = 0;
  std::uint64_t first_attribute = 0;

 private:
  /// The element that is open after 0, 1, ... of the stretch's unresolved end tags.
  std::vector<std::uint64_t> outer_;
};

BREAKEVEN_HOST_DEVICE inline Attribute attribute_at(std::uint64_t offset,
                                                    const AttributeBounds<std::uint64_t>& bounds) {
  return {offset + bounds.name, offset + bounds.value, static_cast<std::uint32_t>(bounds.name_end - bounds.name),
          static_cast<std::uint32_t>(bounds.value_end - bounds.value)};
}

}  // namespace breakeven::xml
