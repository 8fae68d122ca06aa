#pragma once

#include <random>

#include "harness/runtime/backend.hpp"
#include "impls/xml/tree.hpp"

/// What the tuned checks on the CPU and on the GPU ask of the attributes that a scan has found.
namespace breakeven::xml {

/// Whether the byte at `offset` of the document lies in the value of one of `count` attributes.
BREAKEVEN_HOST_DEVICE inline bool lies_in_value(std::uint64_t offset, const Attribute* attributes, std::size_t count) {
  // A binary search, since device code has no std::upper_bound.
  std::size_t before = 0;
  for (std::size_t end = count; before < end;) {
    const std::size_t middle = before + (end - before) / 2;
    if (attributes[middle].value <= offset) {
      before = middle + 1;
    } else {
      end = middle;
    }
  }
  return before > 0 && offset - attributes[before - 1].value < attributes[before - 1].value_size;
}

/// Differs from process to process, so that no document can be made whose names all collide.
inline std::uint64_t name_hash_seed() {
  static const std::uint64_t seed = std::uint64_t{std::random_device()()} << 32 | std::random_device()();
  return seed;
}

/// Finds two attributes of one name in a tag, in time that is linear in the tag's size.
struct DuplicateFinder {
  /// Up to so many attributes are compared in pairs. More go into a hash table.
  static constexpr std::uint32_t most_in_pairs = 16;
  static constexpr std::size_t slots_per_attribute = 2;

  const char* text;
  /// Where `text` starts in the document.
  std::uint64_t offset;
  std::uint64_t seed;

  /// `slots` is scratch memory, with `slots_per_attribute` entries for each attribute.
  BREAKEVEN_HOST_DEVICE bool has_duplicate(const Attribute* attributes, std::uint32_t count,
                                           std::uint32_t* slots) const {
    if (count > most_in_pairs) return has_duplicate_in_table(attributes, count, slots);
    for (std::uint32_t later = 1; later < count; ++later) {
      for (std::uint32_t earlier = 0; earlier < later; ++earlier) {
        if (have_one_name(attributes[earlier], attributes[later])) return true;
      }
    }
    return false;
  }

 private:
  BREAKEVEN_HOST_DEVICE const char* name_of(const Attribute& attribute) const {
    return text + (attribute.name - offset);
  }

  BREAKEVEN_HOST_DEVICE bool have_one_name(const Attribute& one, const Attribute& other) const {
    if (one.name_size != other.name_size) return false;
    // Names with a prefix differ sooner at their ends.
    std::uint32_t rest = one.name_size;
    while (rest > 0 && name_of(one)[rest - 1] == name_of(other)[rest - 1]) --rest;
    return rest == 0;
  }

  BREAKEVEN_HOST_DEVICE std::uint32_t hash_of(const Attribute& attribute) const {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    std::uint64_t hash = seed;
    for (std::uint32_t i = 0; i < attribute.name_size; ++i)
      hash = (hash ^ hash >> 32 ^ static_cast<std::uint8_t>(name_of(attribute)[i])) * golden_ratio;
    return static_cast<std::uint32_t>(hash >> 32);
  }

  BREAKEVEN_HOST_DEVICE bool has_duplicate_in_table(const Attribute* attributes, std::uint32_t count,
                                                    std::uint32_t* slots) const {
    constexpr std::uint32_t empty = ~0U;
    const std::size_t size = slots_per_attribute * count;
    for (std::size_t slot = 0; slot < size; ++slot) slots[slot] = empty;
    for (std::uint32_t i = 0; i < count; ++i) {
      // Scales the hash, as a fraction of 2^32, to the table: 0x80000000 goes to its middle.
      std::size_t slot = hash_of(attributes[i]) * size >> 32;
      for (; slots[slot] != empty; slot = slot + 1 == size ? 0 : slot + 1) {
        if (have_one_name(attributes[slots[slot]], attributes[i])) return true;
      }
      slots[slot] = i;
    }
    return false;
  }
};

}  // namespace breakeven::xml
