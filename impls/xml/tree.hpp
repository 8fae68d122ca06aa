#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>

#include "harness/runtime/host_array.hpp"

namespace breakeven::xml {

/// The root's parent.
inline constexpr std::uint64_t no_parent = ~std::uint64_t{0};

/// An element's id is its place in document order, from 0. All offsets count bytes from the start of the document.
struct alignas(16) Element {
  /// Where the `<` of its start tag lies. The name follows it.
  std::uint64_t offset;
  /// The ids of its parent and of its first attribute.
  std::uint64_t parent;
  std::uint64_t first_attribute;
  std::uint32_t name_size;
  std::uint32_t attribute_count;

  bool operator==(const Element&) const = default;
};

/// The offsets and sizes of an attribute's name and value. The value is as written, without its quotes: a Decoder
/// resolves its references and white space.
struct Attribute {
  std::uint64_t name;
  std::uint64_t value;
  std::uint32_t name_size;
  std::uint32_t value_size;

  bool operator==(const Attribute&) const = default;
};

/// The counts of a whole document.
struct Summary {
  std::uint64_t elements = 0;
  std::uint64_t attributes = 0;
  /// The root has depth 1.
  std::uint64_t max_depth = 0;
  /// The DTD declares entities, attribute defaults or attribute types, so the document was rewritten with those applied
  /// before it was parsed.
  bool was_expanded = false;

  bool operator==(const Summary&) const = default;
};

/// The elements of a document, or of one piece of it.
struct Tree {
  HostArray<Element> elements;
  HostArray<Attribute> attributes;
  /// The ids at which the two arrays start. They are zero for a whole document.
  std::uint64_t first_element = 0;
  std::uint64_t first_attribute = 0;
  Summary summary;
  /// If the document was expanded, offsets refer to this text.
  std::string expanded;

  /// The attributes of one of this tree's elements, in the order of its tag. The span lasts until the tree changes.
  std::span<const Attribute> attributes_of(const Element& element) const {
    return {attributes.data() + (element.first_attribute - first_attribute), element.attribute_count};
  }

  /// Empties the arrays, keeps their memory, and sets the ids at which they start.
  void restart(std::uint64_t element_id = 0, std::uint64_t attribute_id = 0) {
    elements.resize(0);
    attributes.resize(0);
    first_element = element_id;
    first_attribute = attribute_id;
  }
};

/// Spoils the arrays, so that a check sees whatever the next parse leaves unwritten.
inline void poison(Tree& tree) {
  std::fill(tree.elements.begin(), tree.elements.end(), Element{no_parent});
  std::fill(tree.attributes.begin(), tree.attributes.end(), Attribute{no_parent});
  tree.summary = {};
}

/// Lengthens an array by `count` uninitialised items, and returns the first. That lasts until the array next grows.
template <class T>
T* extend(HostArray<T>& array, std::size_t count) {
  array.resize(array.size() + count);
  return array.end() - count;
}

}  // namespace breakeven::xml
