#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

/// The first step of a delta merge, which joins the dictionary of a column's main part with that of its new rows.
///
///     const recode::Dictionary main{"ant", "cat"}, delta{"bee", "cat"};
///     const auto merged = recode::merge(main, delta);  // ant, bee, cat; main_map is 0, 2 and delta_map is 1, 2
///
/// No function here copies text: a result is valid as long as the text behind the arguments is.
namespace breakeven::recode {

/// How a dictionary is sorted. `numbers` compares decimal numbers such as -1.5e3 exactly, and puts the empty value
/// first. Spellings of one number, such as 1 and 1.0, stay distinct values, in the order of their bytes.
enum class Order { bytes, numbers };

/// Returns whether `numbers` has a place for the value. Any other value comes after all that have one.
bool is_number_or_empty(std::string_view value);

/// Distinct values, sorted by their bytes unless an Order says otherwise.
using Dictionary = std::vector<std::string_view>;

/// A column whose value i is `dictionary[references[i]]`.
struct EncodedColumn {
  Dictionary dictionary;
  std::vector<std::uint32_t> references;
};

/// Returns the dictionary of `values`, and a reference for each. Throws an InputError if nearly 2^32 are distinct.
EncodedColumn encode(std::span<const std::string_view> values, Order order = Order::bytes);

/// The values of two dictionaries, and the maps that Engine::set_map() takes to recode each one's column.
struct MergedDictionary {
  Dictionary dictionary;
  std::vector<std::uint32_t> main_map;
  std::vector<std::uint32_t> delta_map;
};

/// Returns the union of two dictionaries. Each must be sorted and free of repeats, which is not checked. Throws an
/// InputError if the union has 2^32 values or more.
MergedDictionary merge(const Dictionary& main, const Dictionary& delta, Order order = Order::bytes);

}  // namespace breakeven::recode
