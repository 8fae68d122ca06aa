#pragma once

#include "harness/runtime/backend.hpp"
#include "impls/xml/tree.hpp"

/// To *thin* a well-formed document is to leave out text that a query cannot read, so that less of it need leave the
/// GPU. What is left out is the text between a start tag and the next `<`, which in a long element is usually all. If
/// only `t` is wanted, `<p><t>one</t><x>two<b/>three</x></p>` may become `<p><t>one</t><x><b/>three</x></p>`.
namespace breakeven::xml {

/// A view of a parsed piece that ends before a `<`, or with its document. Places count from the piece's start.
struct Thinning {
  /// Leaving out less than this gains nothing.
  static constexpr std::uint64_t least_bytes = 128;
  /// An element that lies deeper within the piece is kept, so that no document takes quadratic time.
  static constexpr int most_ancestors = 64;

  const char* text;
  std::uint64_t size;
  /// The offset of the text in the document, and the ids at which the arrays start.
  std::uint64_t offset;
  std::uint64_t first_element;
  std::uint64_t first_attribute;
  const Element* elements;
  std::uint64_t element_count;
  const Attribute* attributes;
  /// The names of the elements within which all text stays. A space follows each.
  const char* wanted;
  std::uint32_t wanted_bytes;
  /// Whether one of those is open where the piece starts.
  bool starts_within_wanted;

  BREAKEVEN_HOST_DEVICE bool has_wanted_name(const Element& element) const {
    const char* name = text + (element.offset + 1 - offset);
    for (std::uint32_t first = 0, end = 0; first < wanted_bytes; first = ++end) {
      bool is_same = true;
      for (; wanted[end] != ' '; ++end)
        is_same = is_same && end - first < element.name_size && name[end - first] == wanted[end];
      if (is_same && end - first == element.name_size) return true;
    }
    return false;
  }

  BREAKEVEN_HOST_DEVICE bool may_be_read(std::uint64_t index) const {
    for (int step = 0; step < most_ancestors; ++step) {
      if (has_wanted_name(elements[index])) return true;
      // For a parent before the piece, this wraps round.
      index = elements[index].parent - first_element;
      if (index >= element_count) return starts_within_wanted;
    }
    return true;
  }

  /// Returns where the text starts that may be left out after an element's start tag, or `size` if all must stay.
  BREAKEVEN_HOST_DEVICE std::uint64_t gap_start(std::uint64_t index) const {
    const Element& element = elements[index];
    const std::uint64_t next = index + 1 < element_count ? elements[index + 1].offset : offset + size;
    if (next - element.offset < least_bytes || may_be_read(index)) return size;
    std::uint64_t at = element.offset - offset;
    if (element.attribute_count > 0) {
      const Attribute& last = attributes[element.first_attribute - first_attribute + element.attribute_count - 1];
      at = last.value + last.value_size - offset;  // a value may hold a `>`
    }
    while (text[at] != '>') ++at;
    // The text after an empty element's tag is its parent's.
    return text[at - 1] == '/' ? size : at + 1;
  }

  /// Returns the place of the first `<` among so many bytes from `at` on, or `size` if there is none.
  BREAKEVEN_HOST_DEVICE std::uint64_t first_bracket(std::uint64_t at, std::uint64_t bytes) const {
    for (const std::uint64_t end = at + bytes < size ? at + bytes : size; at < end; ++at) {
      if (text[at] == '<') return at;
    }
    return size;
  }
};

/// A gap for each element of a piece. One that leaves nothing out lies at its element's `<`.
struct Gaps {
  std::uint64_t* starts;
  /// First their sizes, with a zero after the last. An exclusive sum turns those into the bytes left out before each.
  std::uint64_t* before;
  std::uint64_t count;

  /// Returns the place in the piece from which a byte of the thinned text comes.
  BREAKEVEN_HOST_DEVICE std::uint64_t source_of(std::uint64_t thinned) const {
    std::uint64_t passed = 0;
    for (std::uint64_t end = count; passed < end;) {
      const std::uint64_t middle = (passed + end) / 2;
      if (starts[middle] - before[middle] <= thinned)
        passed = middle + 1;
      else
        end = middle;
    }
    return thinned + before[passed];
  }
};

}  // namespace breakeven::xml
