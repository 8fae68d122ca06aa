#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

/// The first step of a delta merge. Dictionaries view the caller's text.
namespace breakeven::recode {

/// Distinct values, sorted by bytes.
using Dictionary = std::vector<std::string_view>;

struct EncodedColumn {
  Dictionary dictionary;
  std::vector<std::uint32_t> references;
};

EncodedColumn encode(std::span<const std::string_view> values);

struct MergedDictionary {
  Dictionary dictionary;
  std::vector<std::uint32_t> main_map;  ///< each old reference's new one
  std::vector<std::uint32_t> delta_map;
};

MergedDictionary merge(const Dictionary& main, const Dictionary& delta);

}  // namespace breakeven::recode
